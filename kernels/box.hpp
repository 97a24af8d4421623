// Integer points and boxes. A 2D grid is one cell thick along z.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace seam {

template <class Int>
constexpr Int ceil_div(Int a, Int b) {
  return (a + b - 1) / b;
}
template <class Int>
constexpr Int round_up(Int a, Int multiple) {
  return ceil_div(a, multiple) * multiple;
}
/// The remainder in [0, b), for negative `a` too.
constexpr int floor_mod(int a, int b) { return (a % b + b) % b; }
constexpr int floor_div(int a, int b) { return (a - floor_mod(a, b)) / b; }

struct Index {
  int x = 0, y = 0, z = 0;

  constexpr int& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr int operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr std::int64_t product() const { return std::int64_t{x} * y * z; }
  constexpr Index with(int axis, int value) const {
    return {axis == 0 ? value : x, axis == 1 ? value : y, axis == 2 ? value : z};
  }

  friend constexpr bool operator==(Index a, Index b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
  friend constexpr Index operator+(Index a, Index b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Index operator-(Index a, Index b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Index operator*(Index a, Index b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend constexpr Index operator-(Index a) { return Index{} - a; }
};

constexpr Index min(Index a, Index b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }
constexpr Index max(Index a, Index b) { return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)}; }
constexpr Index ceil_div(Index a, Index b) { return {ceil_div(a.x, b.x), ceil_div(a.y, b.y), ceil_div(a.z, b.z)}; }

/// The n-th point of a box of this size that starts at zero, counting along x first.
template <class Int>
constexpr Index unravel(Int n, Index size) {
  const Int row = n / static_cast<Int>(size.x);
  const Int plane = row / static_cast<Int>(size.y);
  return {static_cast<int>(n - row * size.x), static_cast<int>(row - plane * size.y), static_cast<int>(plane)};
}

/// The points from `low` up to, and not including, `high`.
struct Box {
  Index low, high;

  constexpr Index size() const { return max(high - low, {}); }
  constexpr std::int64_t volume() const { return size().product(); }
  constexpr bool empty() const { return high.x <= low.x || high.y <= low.y || high.z <= low.z; }
  constexpr bool spans(int axis, int i) const { return i >= low[axis] && i < high[axis]; }
  constexpr bool contains(Index p) const { return spans(0, p.x) && spans(1, p.y) && spans(2, p.z); }
  constexpr Index clamp(Index p) const { return max(low, min(p, high - Index{1, 1, 1})); }
  constexpr Box grown(Index below, Index above) const { return {low - below, high + above}; }
  constexpr Box shifted(Index by) const { return {low + by, high + by}; }
  constexpr Box with(int axis, int from, int to) const { return {low.with(axis, from), high.with(axis, to)}; }
  constexpr Box row_starts() const { return with(0, low.x, low.x + 1); }

  friend constexpr bool operator==(const Box& a, const Box& b) { return a.low == b.low && a.high == b.high; }
  friend constexpr Box operator&(const Box& a, const Box& b) { return {max(a.low, b.low), min(a.high, b.high)}; }
};

template <class Visit>
constexpr void for_each(const Box& box, Visit&& visit) {
  for (int z = box.low.z; z < box.high.z; ++z)
    for (int y = box.low.y; y < box.high.y; ++y)
      for (int x = box.low.x; x < box.high.x; ++x) visit(Index{x, y, z});
}

/// Disjoint boxes that cover what `outer` has and `inner` lacks. The z slabs come first and are whole.
inline std::vector<Box> difference(Box outer, Box inner) {
  inner = inner & outer;
  if (inner.empty()) return {outer};
  std::vector<Box> slabs;
  for (int axis = 2; axis >= 0; --axis) {
    for (const Box& slab :
         {outer.with(axis, outer.low[axis], inner.low[axis]), outer.with(axis, inner.high[axis], outer.high[axis])})
      if (!slab.empty()) slabs.push_back(slab);
    outer = outer.with(axis, inner.low[axis], inner.high[axis]);
  }
  return slabs;
}

/// Cuts `box` into pieces of at most `volume` points, each as contiguous as can be.
inline std::vector<Box> chunks(const Box& box, std::int64_t volume) {
  Index size;
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = static_cast<int>(std::clamp<std::int64_t>(box.size()[axis], 1, volume));
    volume /= size[axis];
  }
  std::vector<Box> pieces;
  for_each(Box{{}, ceil_div(box.size(), size)}, [&](Index at) {
    pieces.push_back(Box{{}, size}.shifted(box.low + at * size) & box);
  });
  return pieces;
}

}  // namespace seam
