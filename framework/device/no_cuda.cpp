#include "seam/device/range.hpp"

namespace seam {

GpuSearch find_gpus() { return {{}, "this build has no CUDA"}; }

Range::Range(const char* /*name*/) {}
Range::~Range() = default;

}  // namespace seam
