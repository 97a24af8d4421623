// How a box is cut into tiles.
#pragma once

#include "seam/kernels/fused/blueprint.hpp"
#include "seam/kernels/launch.hpp"

namespace seam::fused {

/// Tiles store whole vectors, so along x they may write rubbish into the few ghosts just beyond the box.
struct Tiling {
  int legs = 1;
  Box written;
  Box readable;  // what the results depend on, as far as it is in memory
  Box walls;     // out of reach along periodic axes
  Box open;      // what lies above its low ends and within it is clear of the walls, and of the stages' layers
  Index rim;     // on a tile's low sides
  Index first;   // where the first tile's useful cells begin
  Index size;    // of a tile's useful cells
  Index count;

  template <class Plan>
  static Tiling of(const Frame& frame, int planes_per_block) {
    constexpr Pipeline pipeline = Plan::pipeline;
    constexpr Index far{Grid::far, Grid::far, Grid::far};
    const auto whole_vectors = [&](const Box& box) {
      const int base = frame.layout.box.low.x;
      return box.with(0, base + (box.low.x - base) / Plan::vector_size * Plan::vector_size,
                      base + round_up(box.high.x - base, Plan::vector_size));
    };
    const int legs = ceil_div(frame.repeats, Plan::repeats);
    const Index times{legs, legs, legs};
    const TileShape tile = Plan::tile(legs);
    const Box covered = whole_vectors(tile.to_cover(frame.box, frame.grid, staggered_axes(Plan::Stages::uses)));

    Tiling tiling;
    tiling.legs = legs, tiling.written = whole_vectors(frame.box);
    tiling.readable = whole_vectors(frame.box.grown(pipeline.below * times, pipeline.above * times) & frame.layout.box);
    tiling.walls = frame.grid.cut_at_walls(frame.grid.points().grown(far, far), frame.grid.points());
    tiling.open = Plan::Stages::has_layers ? tiling.walls & frame.core.grown({1, 1, 1}, {}) : tiling.walls;
    tiling.rim = tile.below, tiling.first = covered.low;
    tiling.size = tile.useful.with(Plan::swept_axis, planes_per_block);
    tiling.count = ceil_div(covered.size(), tiling.size);
    return tiling;
  }

  /// Tiles at walls and in layers take the longest, so those at the high end of an axis start first, and none comes
  /// last.
  template <int Dims>
  constexpr Index place_of(unsigned block) const {
    constexpr int axis = Dims - 2;
    Index place = unravel(block, count);
    if constexpr (Dims == 2) place = {static_cast<int>(block / count.y), static_cast<int>(block % count.y), 0};
    return place.with(axis, (place[axis] + count[axis] - std::min(count[axis], 2)) % count[axis]);
  }

  /// The outer tiles also write those cells of their rims that lie at a wall.
  constexpr Box written_at(Index place) const {
    Box box = Box{{}, size}.shifted(first + place * size);
    SEAM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (place[axis] == 0) box.low[axis] = written.low[axis];
      if (place[axis] == count[axis] - 1) box.high[axis] = written.high[axis];
    }
    return box;
  }
};

}  // namespace seam::fused
