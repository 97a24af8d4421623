// The cells that a block of a fused or a tiled kernel works on.
#pragma once

#include "seam/kernels/grid.hpp"

namespace seam {

struct TileShape {
  Index useful{1, 1, 1};   // the points that it writes in each plane
  Index below{}, above{};  // the rim around them, which its neighbours' values spoil, unless a wall stands there
  int grain = 1;           // along x, tiles meet at multiples of this from a wall

  /// What is left of `box` for tiles' useful cells, since their rims write what lies at walls.
  constexpr Box to_cover(const Box& box, const Grid& grid, Axes staggered = 0) const {
    const Index spared = below.with(0, below.x / grain * grain);
    const Box rest = grid.cut_at_walls(box, grid.points(staggered).grown(-spared, -above));
    return {rest.low, max(rest.high, rest.low + Index{1, 1, 1})};
  }
};

}  // namespace seam
