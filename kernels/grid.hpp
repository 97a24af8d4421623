// The whole grid, as every part and kernel sees it.
#pragma once

#include <array>

#include "seam/kernels/box.hpp"

namespace seam {

/// A set of axes, a bit each.
using Axes = unsigned;
constexpr bool has(Axes axes, int axis) { return (axes >> axis & 1U) != 0; }
constexpr char axis_name(int axis) { return "xyz"[axis]; }

struct Grid {
  int dims = 3;
  Index cells{1, 1, 1};
  Axes periodic = 0;
  std::array<double, 3> spacing{1, 1, 1};

  constexpr bool has_walls(int axis) const { return axis < dims && !has(periodic, axis); }

  /// The points of a field. Face i is the low face of cell i, so a staggered field has one more at each high wall.
  constexpr Box points(Axes staggered = 0) const {
    Box box{{}, cells};
    for (int axis = 0; axis < dims; ++axis) box.high[axis] += has_walls(axis) && has(staggered, axis) ? 1 : 0;
    return box;
  }

  /// The index that a periodic ghost stands for.
  constexpr int wrap(int axis, int i) const { return has(periodic, axis) ? floor_mod(i, cells[axis]) : i; }

  constexpr double position(int axis, int i, Axes staggered = 0) const {
    return axis < dims ? (wrap(axis, i) + (has(staggered, axis) ? 0.0 : 0.5)) * spacing[axis] : 0.0;
  }

  /// `box`, cut to `limit` along the axes that have walls.
  constexpr Box cut_at_walls(Box box, const Box& limit) const {
    for (int axis = 0; axis < dims; ++axis)
      if (has_walls(axis)) box = box & box.with(axis, limit.low[axis], limit.high[axis]);
    return box;
  }
};

}  // namespace seam
