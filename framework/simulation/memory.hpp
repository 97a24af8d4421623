// How much memory a plan takes.
#pragma once

#include "seam/simulation/plan.hpp"

namespace seam {

struct MemoryUse {
  std::vector<std::size_t> devices;
  std::size_t host = 0;  // of this machine, beyond what CPU devices take
};

/// `snapshot_bytes` is the host memory that holds snapshots and checkpoints while they are written.
MemoryUse memory_use(const Plan& plan, std::size_t snapshot_bytes);

/// Refuses a plan that needs more of any memory than is free, in the name of `grid`.
void refuse_if_too_large(const Plan& plan, const MemoryUse& use, const Origin& grid);

}  // namespace seam
