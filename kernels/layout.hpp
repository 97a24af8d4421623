// How a box of values lies in memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "seam/kernels/box.hpp"

namespace seam {

/// The value is the size of a number in bytes.
enum class Precision { f32 = 4, f64 = 8 };

constexpr std::size_t size_of(Precision precision) { return static_cast<std::size_t>(precision); }
template <class Real>
constexpr auto precision_of = static_cast<Precision>(sizeof(Real));
constexpr int points_in_a_sector(Precision precision) { return 32 / static_cast<int>(precision); }

/// Calls `body` with a zero of the floating-point type that `precision` stands for.
template <class Body>
decltype(auto) with_real(Precision precision, Body&& body) {
  if (precision == Precision::f32) return body(0.0F);
  return body(0.0);
}

/// x is contiguous. Points are global indices, so every part addresses a cell by the same name.
struct Layout {
  Box box;
  std::int64_t row = 0, plane = 0;

  static constexpr Layout dense(const Box& box) {
    return {box, box.size().x, std::int64_t{box.size().x} * box.size().y};
  }

  /// Room for `ghosts` on both sides of `owned`, with the owned part of every row on a memory sector's boundary.
  static constexpr Layout padded(const Box& owned, Index ghosts, Precision precision) {
    const int sector = points_in_a_sector(precision);
    Box box = owned.grown(ghosts.with(0, round_up(ghosts.x, sector)), ghosts);
    box.high.x = box.low.x + round_up(box.size().x, sector);
    return dense(box);
  }

  constexpr std::int64_t distance(Index by) const { return by.x + by.y * row + by.z * plane; }
  constexpr std::int64_t offset(Index point) const { return distance(point - box.low); }
  constexpr std::int64_t stride(int axis) const { return distance(Index{}.with(axis, 1)); }
};

/// An array as a kernel takes it. Points are global indices.
template <class Value>
struct Values {
  Value* data = nullptr;
  Layout layout;

  constexpr Value& operator[](Index point) const { return data[layout.offset(point)]; }
  constexpr Value& operator()(int x, int y, int z = 0) const { return (*this)[{x, y, z}]; }
};

/// One field of one part, in borrowed memory.
struct Array {
  std::byte* data = nullptr;
  Layout layout;
  Precision precision = Precision::f64;

  constexpr std::byte* address(Index point) const {
    return data + layout.offset(point) * static_cast<std::int64_t>(size_of(precision));
  }
  template <class Real>
  constexpr Real& at(Index point) const {
    return static_cast<Real*>(static_cast<void*>(data))[layout.offset(point)];
  }
};

}  // namespace seam
