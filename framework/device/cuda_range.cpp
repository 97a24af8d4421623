#include <nvtx3/nvToolsExt.h>

#include "seam/device/range.hpp"

namespace seam {

Range::Range(const char* name) { nvtxRangePushA(name); }
Range::~Range() { nvtxRangePop(); }

}  // namespace seam
