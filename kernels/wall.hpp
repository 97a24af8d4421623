// Walls. Every kind is a mirror: a ghost is plus or minus its image inside the grid, plus a term from the wall's value.
#pragma once

#include <array>

#include "seam/kernels/layout.hpp"
#include "seam/kernels/portable.hpp"

namespace seam {

/// Which points along one axis a wall sets, and from which.
struct Mirror {
  int face;  // the index of the cell whose low face is the wall
  int side;  // 0 for a low wall, 1 for a high one
  bool staggered;

  /// A staggered field's point on the wall counts too: it is its own image.
  constexpr bool hides(int i) const { return side == 0 ? i < face + (staggered ? 1 : 0) : i >= face; }
  constexpr int image(int i) const { return face + (face - i) - (staggered ? 0 : 1); }
  constexpr int distance(int i) const { return side == 0 ? image(i) - i : i - image(i); }
};

/// A wall's values on one face of a part's memory, for one step or, if they change, for each step of a pass.
struct WallTable {
  const void* values = nullptr;
  unsigned column = 0, row = 0, first = 0, step_stride = 0, last = 0;

  /// `face` has the points that it lists, in order. Along an axis on which it has one point, the values do not vary.
  static constexpr WallTable over(const void* values, const Box& face, int axis, int steps) {
    const auto size = static_cast<unsigned>(face.volume());
    const auto columns = static_cast<unsigned>(face.size()[axis == 0 ? 1 : 0]);
    WallTable table{values, columns > 1 ? 1U : 0U, size > columns ? columns : 0U};
    table.first = table.place(axis, face.low);
    table.step_stride = steps > 1 ? size : 0;
    table.last = size * steps - 1;
    return table;
  }

  constexpr unsigned place(int axis, Index point) const {
    return point[axis == 0 ? 1 : 0] * column + point[axis == 2 ? 1 : 2] * row - first;
  }

  /// A tile may stick out of the part's memory. What it finds there is arbitrary, and within the table.
  template <class Real>
  constexpr Real at(int axis, Index point, int step) const {
    return static_cast<const Real*>(values)[std::min(place(axis, point) + step * step_stride, last)];
  }
};

/// One wall of one field. Its term is twice the value on the wall if it is odd, else the outward gradient times the
/// spacing.
template <class Real>
struct Wall {
  Real sign = 1;
  Real uniform_term = 0;  // where there is no table
  WallTable table;

  template <class Other>
  constexpr Wall<Other> as() const {
    return {static_cast<Other>(sign), static_cast<Other>(uniform_term), table};
  }

  constexpr bool is_odd() const { return sign < 0; }

  constexpr Real term(int axis, Index point, int step) const {
    return table.values == nullptr ? uniform_term : table.at<Real>(axis, point, step);
  }

  /// The ghost that lies `distance` cells from its image.
  SEAM_POINTWISE Real ghost(Real image, int distance, Real term) const {
    if (distance == 0) return is_odd() ? term / 2 : image;
    return fma(sign, image, distance == 1 || is_odd() ? term : static_cast<Real>(distance) * term);
  }
};

/// By axis, then side. Where walls meet they apply in that order.
template <class Real>
using Walls = std::array<std::array<Wall<Real>, 2>, 3>;

}  // namespace seam
