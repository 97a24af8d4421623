#include <stdexcept>

#include "seam/device/guest.hpp"

namespace seam {

int current_gpu() { return -1; }
std::shared_ptr<void> keep_current_gpu() { return nullptr; }
std::unique_ptr<Queue> borrow_stream(int /*ordinal*/, Stream /*stream*/) {
  throw std::logic_error("this build has no CUDA");
}

}  // namespace seam
