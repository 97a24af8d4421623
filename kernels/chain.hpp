// A run of stages with its types erased. The framework sees only this, so it compiles once for all solvers.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "seam/kernels/access.hpp"
#include "seam/kernels/launch.hpp"

namespace seam {

/// Runs one stage.
struct StageKernel {
  std::function<void(const Launch&, Stream)> launch;
  std::function<void()> load = [] {};  // onto the current GPU
};

/// Runs all stages, up to `repeats` times over, in one pass over memory. A fused kernel's blocks each sweep one tile
/// along the last axis, and a tiled kernel's each hold one.
struct FusedKernel {
  int repeats = 1;
  Index tile;       // the points that a block writes in each plane
  int warm_up = 0;  // planes that a block sweeps beyond those it writes
  std::size_t shared_bytes = 0;
  std::function<void(const Launch&, int planes_per_block, Stream)> launch;
  /// Loads it onto the current GPU. Returns the blocks that a multiprocessor holds, or 0 if registers spill.
  std::function<int()> load;
};

struct Chain {
  std::vector<Use> uses;
  int stage_count = 0;
  std::vector<StageKernel> kokkos, plain;  // by stage
  std::vector<FusedKernel> fused, tiled;   // the fastest first

  /// The name of the maximum that it computes, if any.
  std::optional<std::string_view> reduction() const {
    for (const Use& use : uses)
      if (use.role == Role::reduce) return use.id.name;
    return std::nullopt;
  }
};

}  // namespace seam
