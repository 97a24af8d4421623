#include <stdexcept>

#include "seam/transport/transport.hpp"

namespace seam {

std::unique_ptr<Transport> make_nccl_transport(const Devices& /*devices*/) {
  throw std::logic_error("this build has no NCCL");
}

bool has_nccl() { return false; }

}  // namespace seam
