// A pass runs a chain one or more times between two exchanges. It is a list of sweeps over memory.
#pragma once

#include <span>
#include <vector>

#include "seam/grid/reach.hpp"
#include "seam/simulation/sequence.hpp"

namespace seam {

/// A fused kernel that all devices can run.
struct LoadedKernel {
  const FusedKernel* kernel = nullptr;
  int blocks_per_multiprocessor = 1;
};

/// One launch: several repeats of all stages if it is fused, else one stage.
struct Sweep {
  LoadedKernel fused;
  int stage = 0;
  int first_repeat = 0, repeats = 1;
  Reach margin;             // how far beyond the part it must compute, for the sweeps that follow
  std::vector<int> writes;  // among the chain's fields
};

/// `kernels` has the fastest first. With none, each stage is a sweep.
std::vector<Sweep> plan_pass(const Chain& chain, int repeats, std::span<const LoadedKernel> kernels);

/// Calls `visit(chain, repeats, count)` for the passes in which `body` runs `times` times. A loop with a condition
/// counts as so many `iterations`.
using PassVisitor = std::function<void(const Chain&, int repeats, double count)>;
void for_each_pass(const Sequence& body, std::int64_t times, int fuse, double iterations, const PassVisitor& visit);

/// Infinite if that depends on the values.
double passes_in_a_step(const Sequence& step, int fuse);

}  // namespace seam
