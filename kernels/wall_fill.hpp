// Walls for the executors that read their ghosts from an array.
#pragma once

#include "seam/kernels/grid.hpp"
#include "seam/kernels/wall.hpp"

namespace seam {

/// The points of a field that no wall hides.
constexpr Box unhidden_points(const Grid& grid, Axes staggered) {
  Box box = grid.points();
  for (int axis = 0; axis < 3; ++axis) box.low[axis] = has(staggered, axis) ? 1 : 0;
  return box;
}

template <class Visit>
SEAM_POINTWISE void for_each_wall_hiding(const Grid& grid, Axes staggered, Index point, Visit&& visit) {
  SEAM_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int side = point[axis] > 0 ? 1 : 0;
    const Mirror mirror{side * grid.cells[axis], side, has(staggered, axis)};
    if (grid.has_walls(axis) && mirror.hides(point[axis])) visit(axis, mirror);
  }
}

/// Writes a point that walls hide, if the array holds its image. `step` counts from the start of the walls' tables.
template <class Real, class WallReal>
SEAM_POINTWISE void fill_ghost(const Array& array, const Grid& grid, Axes staggered, const Walls<WallReal>& walls,
                               Index point, int step) {
  Index image = point;
  bool is_pinned = false;
  for_each_wall_hiding(grid, staggered, point, [&](int axis, const Mirror& mirror) {
    image[axis] = mirror.image(point[axis]);
    is_pinned = is_pinned || (mirror.distance(point[axis]) == 0 && walls[axis][mirror.side].is_odd());
  });
  if ((image == point && !is_pinned) || !array.layout.box.contains(image)) return;
  Real value = is_pinned ? 0 : array.at<Real>(image);  // a pinned image may be being written, and does not count
  for_each_wall_hiding(grid, staggered, point, [&](int axis, const Mirror& mirror) {
    const auto wall = walls[axis][mirror.side].template as<Real>();
    value = wall.ghost(value, mirror.distance(point[axis]), wall.term(axis, image, step));
    image[axis] = point[axis];
  });
  array.at<Real>(point) = value;
}

}  // namespace seam
