// The set of offsets at which a stage reads a field.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>

#include "seam/kernels/grid.hpp"
#include "seam/kernels/wall.hpp"

namespace seam {

constexpr int max_radius = 4;

/// Always holds the centre. The members are public only so that it can be a template argument.
struct Footprint {
  static constexpr int width = 2 * max_radius + 1;

  Index below, above;                               // how far it reaches
  std::array<std::uint16_t, width * width> rows{};  // by y and z, a bit for each x

  constexpr Box bounds() const { return Box{{}, {1, 1, 1}}.grown(below, above); }

  constexpr bool contains(Index offset) const {
    return offset == Index{} || (bounds().contains(offset) && (rows[row_of(offset)] & bit_of(offset)) != 0);
  }

  constexpr void add(Index offset) {
    below = max(below, -offset), above = max(above, offset);
    if (const Index r = max(below, above); std::max({r.x, r.y, r.z}) > max_radius)
      throw std::invalid_argument("a footprint reaches at most 4 cells along each axis");
    rows[row_of(offset)] |= bit_of(offset);
  }

  template <class Visit>
  constexpr void for_each_offset(Visit&& visit) const {
    for_each(bounds(), [&](Index offset) {
      if (contains(offset)) visit(offset);
    });
  }

  friend constexpr Footprint operator|(Footprint a, const Footprint& b) {
    b.for_each_offset([&](Index offset) { a.add(offset); });
    return a;
  }

 private:
  static constexpr int row_of(Index offset) { return offset.y + max_radius + width * (offset.z + max_radius); }
  static constexpr unsigned bit_of(Index offset) { return 1U << (offset.x + max_radius); }
};

/// The centre and the given offsets: `offsets(1_x, 1_y)`.
template <class... Offsets>
constexpr Footprint offsets(Offsets... /*offsets*/) {
  Footprint footprint;
  (footprint.add(Offsets::index()), ...);
  return footprint;
}

/// Up to `radius` cells along one axis at a time.
constexpr Footprint star(int radius) {
  Footprint footprint;
  for (int axis = 0; axis < 3; ++axis)
    for (int distance = -radius; distance <= radius; ++distance) footprint.add(Index{}.with(axis, distance));
  return footprint;
}

/// Up to `radius` cells along all axes at once.
constexpr Footprint box(int radius) {
  const Index reach{radius, radius, radius};
  Footprint footprint;
  for_each(Box{{}, {1, 1, 1}}.grown(reach, reach), [&](Index offset) { footprint.add(offset); });
  return footprint;
}

/// What is left of `footprint` on a grid of `dims` dimensions.
constexpr Footprint flattened(const Footprint& footprint, int dims) {
  Footprint flat;
  footprint.for_each_offset([&](Index offset) {
    if (dims == 3 || offset.z == 0) flat.add(offset);
  });
  return flat;
}

/// Adds the offsets that a cell near a wall really depends on: the mirror images of its reads beyond that wall.
constexpr Footprint with_images(Footprint footprint, Axes staggered) {
  for (int axis = 0; axis < 3; ++axis) {
    const Footprint reads = footprint;
    reads.for_each_offset([&](Index offset) {
      const int side = offset[axis] > 0 ? 1 : 0;
      for (int gap = 0; gap < max_radius; ++gap) {
        const Mirror mirror{side == 0 ? -gap : gap + 1, side, has(staggered, axis)};
        if (mirror.hides(offset[axis])) footprint.add(offset.with(axis, mirror.image(offset[axis])));
      }
    });
  }
  return footprint;
}

}  // namespace seam
