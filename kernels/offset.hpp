// Offsets are types, so that a read outside the declared footprint fails to compile.
#pragma once

#include "seam/kernels/box.hpp"

namespace seam {

template <int X, int Y, int Z>
struct Offset {
  static constexpr Index index() { return {X, Y, Z}; }

  constexpr Offset<-X, -Y, -Z> operator-() const { return {}; }
  template <int A, int B, int C>
  constexpr Offset<X + A, Y + B, Z + C> operator+(Offset<A, B, C> /*other*/) const {
    return {};
  }
  template <int A, int B, int C>
  constexpr Offset<X - A, Y - B, Z - C> operator-(Offset<A, B, C> /*other*/) const {
    return {};
  }
};

/// `Distance` cells along `Axis`, for loops over axes and orders.
template <int Axis, int Distance = 1>
using Along = Offset<Axis == 0 ? Distance : 0, Axis == 1 ? Distance : 0, Axis == 2 ? Distance : 0>;

inline namespace literals {

template <char... Digits>
constexpr int literal_value() {
  int value = 0;
  ((value = 10 * value + (Digits - '0')), ...);
  return value;
}

template <char... Digits>
constexpr Along<0, literal_value<Digits...>()> operator""_x() {
  return {};
}
template <char... Digits>
constexpr Along<1, literal_value<Digits...>()> operator""_y() {
  return {};
}
template <char... Digits>
constexpr Along<2, literal_value<Digits...>()> operator""_z() {
  return {};
}

}  // namespace literals
}  // namespace seam
