#include "seam/grid/split.hpp"

#include <cmath>
#include <numeric>

#include "seam/kernels/layout.hpp"

namespace seam {

Split::Split(const Grid& grid, Index counts, std::span<const double> weights) : grid_(grid), counts_(counts) {
  for (int axis = 0; axis < 3; ++axis) {
    const int slabs = counts[axis];
    const int cells = grid.cells[axis];
    std::vector<double> share(slabs);
    for (int part = 0; part < parts(); ++part)
      share[unravel(part, counts)[axis]] += weights.empty() ? 1 : weights[part];
    std::partial_sum(share.begin(), share.end(), share.begin());

    cuts_[axis] = {0};
    for (int slab = 0; slab < slabs; ++slab) {
      const auto cut = static_cast<int>(std::llround(cells * (share[slab] / share.back())));
      cuts_[axis].push_back(std::clamp(cut, cuts_[axis].back() + 1, cells - (slabs - 1 - slab)));
    }
  }
}

Box Split::box(int part, Axes staggered) const {
  const Index at = unravel(part, counts_);
  Box box = grid_.points(staggered);
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] = cuts_[axis][at[axis]];
    if (at[axis] + 1 < counts_[axis]) box.high[axis] = cuts_[axis][at[axis] + 1];
  }
  return box;
}

std::optional<Neighbour> Split::neighbour(int part, Index direction) const {
  const Index at = unravel(part, counts_) + direction;
  Index laps;
  for (int axis = 0; axis < 3; ++axis) {
    laps[axis] = floor_div(at[axis], counts_[axis]);
    if (laps[axis] != 0 && !has(grid_.periodic, axis)) return std::nullopt;
  }
  return Neighbour{static_cast<int>(Layout::dense({{}, counts_}).offset(at - laps * counts_)), laps * grid_.cells};
}

int Split::thinnest(int axis) const {
  int width = grid_.cells[axis];
  for (int slab = 0; slab < counts_[axis]; ++slab) width = std::min(width, cuts_[axis][slab + 1] - cuts_[axis][slab]);
  return width;
}

std::optional<int> Split::too_thin_for(Index ghosts) const {
  for (int axis = 0; axis < grid_.dims; ++axis)
    if ((counts_[axis] > 1 || has(grid_.periodic, axis)) && thinnest(axis) < ghosts[axis]) return axis;
  return std::nullopt;
}

std::vector<Index> possible_counts(const Grid& grid, int parts) {
  std::vector<Index> all;
  for (int x = 1; x <= std::min(parts, grid.cells.x); ++x)
    for (int y = 1; parts % x == 0 && y <= std::min(parts / x, grid.cells.y); ++y)
      if (parts / x % y == 0 && parts / x / y <= grid.cells.z) all.push_back({x, y, parts / x / y});
  return all;
}

}  // namespace seam
