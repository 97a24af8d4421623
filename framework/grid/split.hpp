// A grid cut by planes into boxes, its parts.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "seam/kernels/grid.hpp"

namespace seam {

struct Neighbour {
  int part = 0;
  Index shift;  // from its indices to ours: not zero across a periodic wall
};

/// Parts are numbered along x first.
class Split {
 public:
  /// Needs a cell for each part along each axis. Each slab's thickness follows the sum of its parts' `weights`.
  Split(const Grid& grid, Index counts, std::span<const double> weights = {});

  const Grid& grid() const { return grid_; }
  Index counts() const { return counts_; }
  int parts() const { return static_cast<int>(counts_.product()); }

  /// The points that a part owns of a field: at a high wall, also a staggered field's extra one.
  Box box(int part, Axes staggered = 0) const;
  std::optional<Neighbour> neighbour(int part, Index direction) const;

  int thinnest(int axis) const;
  /// The first axis along which ghosts of this width would reach past a neighbour.
  std::optional<int> too_thin_for(Index ghosts) const;

 private:
  Grid grid_;
  Index counts_;
  std::array<std::vector<int>, 3> cuts_;
};

/// Of equals, the last, whose faces are contiguous in memory.
constexpr int longest_axis(Index size) { return size.z >= std::max(size.x, size.y) ? 2 : size.y >= size.x ? 1 : 0; }

/// Every way to write `parts` as a product of counts that the grid has the cells for.
std::vector<Index> possible_counts(const Grid& grid, int parts);

/// Consecutive parts share a device, and the devices' loads differ by one part at most.
constexpr int device_of(int part, int parts, int devices) {
  return parts <= devices ? part : static_cast<int>(std::int64_t{part} * devices / parts);
}

/// For no more devices than parts.
constexpr int first_part_on(int device, int parts, int devices) {
  return static_cast<int>(ceil_div<std::int64_t>(std::int64_t{device} * parts, devices));
}

}  // namespace seam
