// A run of stages with its types erased. The framework sees only this, so it compiles once for all solvers.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "seam/kernels/access.hpp"
#include "seam/kernels/launch.hpp"
#include "seam/kernels/tile_shape.hpp"

namespace seam {

/// Runs one stage.
struct StageKernel {
  std::function<void(const Launch&, Stream)> launch;
  std::function<void()> load = [] {};  // readies it on the current device
};

/// Runs all stages, up to `repeats` times over, in one pass over memory. A fused kernel's blocks each sweep one tile
/// along the last axis, and a tiled kernel's each hold one.
struct FusedKernel {
  int repeats = 1;
  TileShape tile;
  int warm_up = 0;  // planes that a block sweeps beyond those it writes
  double cost = 1;  // an estimate of the time that a cell takes, to compare with the chain's other kernels
  std::size_t shared_bytes = 0;
  std::function<void(const Launch&, int planes_per_block, Stream)> launch;
  /// Loads it onto the current GPU. Returns the blocks that a multiprocessor holds, or 0 if registers spill.
  std::function<int()> load;
};

struct Chain {
  std::vector<Use> uses;
  int stage_count = 0;
  std::vector<StageKernel> kokkos, plain;  // by stage, for the CPU and for GPUs; none if it cannot run there
  std::vector<FusedKernel> fused, tiled;

  bool is_plain = false;         // it has no fused kernels, by its solver's choice
  bool is_hand_written = false;  // so it heeds neither a graph's lateness nor the stop flag

  bool reduces() const { return std::ranges::count(uses, Role::reduce, &Use::role) > 0; }
};

/// Changes scalars, on one thread of each device. `stop` is as in a `Frame`.
struct Update {
  struct Kernel {
    std::function<void(std::span<ScalarCell* const> by_use, const std::int64_t* stop, Stream)> launch;
    std::function<void()> load = [] {};
  };

  std::vector<Use> uses;
  Kernel on_host, on_gpu;
};

}  // namespace seam
