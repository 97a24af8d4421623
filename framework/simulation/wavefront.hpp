// A pass on the CPU. All its sweeps go over one tile while that is in the cache, and then over the next. Each sweep's
// tile trails that of the one before by as far as a stage reads. So it finds its inputs ready, overwrites only what
// has been used, and no cell is computed twice.
#pragma once

#include "seam/simulation/plan.hpp"

namespace seam {

class Wavefront {
 public:
  static bool suits(const Plan& plan, const Chain& chain);
  /// The time that each of a pass's `sweeps` over so many cells takes, as a share of a lone sweep's over memory.
  static double time_share(const Plan& plan, const ChainPlan& chain, int sweeps, std::int64_t cells);

  /// `box` holds all that the sweeps write.
  Wavefront(const Plan& plan, const ChainPlan& chain, const Box& box, const ArrayKernels& kernels);

  void add_sweep(const StageKernel& stage, Launch launch);
  /// For the last sweep added, which reads them with that footprint.
  void add_ghosts(const WallFill& fill, const Footprint& reads);
  void operator()(Stream stream);

 private:
  /// Beyond a wall. A tile needs those within `below` and `above` of it.
  struct Ghosts {
    WallFill fill;
    Box all;
    Index below, above;
  };
  struct Level {
    const StageKernel* stage;
    Launch launch;
    Box target, counted;
    std::vector<Ghosts> ghosts;
  };

  Index tile_within(Index extent) const;
  void sweep(Level& level, const Box& box, Stream stream) const;

  const ArrayKernels& kernels_;
  Box box_;
  int dims_;
  bool is_staggered_;
  Index lag_;
  std::int64_t cached_cells_;
  std::vector<Level> levels_;
};

}  // namespace seam
