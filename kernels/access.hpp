// How a stage declares what it touches.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "seam/kernels/footprint.hpp"
#include "seam/kernels/names.hpp"

namespace seam {

/// The first four concern a field.
enum class Role { read, write, wall, points, look_up, assign, reduce, layers };

/// One entry of a stage's `Access`. The last three members are filled in when stages are chained.
struct Use {
  Role role = Role::read;
  Id id;
  Footprint declared{};
  bool is_walled = false;  // its reads beyond a wall must give the wall's ghosts
  Footprint footprint{};   // the declared one and its mirror images
  int stage = 0;
  int slot = 0;  // among the chain's fields if it is of one, else among the chain's other uses

  constexpr bool is_of_field() const { return role <= Role::points; }
};

template <class Item>
constexpr Role reading = Item::id.kind == Kind::field ? Role::read : Role::look_up;

/// Of a field, a profile or a scalar.
template <class Item, Footprint Declared = Footprint{}>
struct Read {
  static_assert(Item::id.axis == everywhere || Declared.bounds().volume() == 1,
                "a profile, or a field that is confined to layers, is read in the cell itself only");
  static constexpr std::array uses{
      Use{reading<Item>, Item::id, Declared, Item::id.kind == Kind::field&& Item::id.axis == everywhere}};
};

/// For a stage that handles the walls itself: what it reads on and beyond them is arbitrary, and costs nothing.
template <class F, Footprint Declared = Footprint{}>
struct ReadInside {
  static constexpr std::array uses{Use{Role::read, F::id, Declared}};
};

/// Of a field or, in an update, a scalar.
template <class Item>
struct Write {
  static constexpr std::array uses{Use{Item::id.kind == Kind::field ? Role::write : Role::assign, Item::id}};
};

template <class Total>
struct Reduce {
  static_assert(Total::id.kind >= Kind::sum, "only a seam::Sum, a seam::Minimum or a seam::Maximum can be reduced");
  static constexpr std::array uses{Use{Role::reduce, Total::id}};
};

/// Allows `cell.wall(F{}, axis, side)`.
template <class F>
struct WallOf {
  static constexpr std::array uses{Use{Role::wall, F::id}};
};

/// Once the stage has written `F`, point sources add to it, and then receivers record it.
template <class F>
struct Points {
  static constexpr std::array uses{Use{Role::points, F::id}};
};

/// Allows `cell.in_layers()`.
struct Layers {
  static constexpr std::array uses{Use{Role::layers, {}}};
};

/// Its entries may be lists themselves.
template <class... Entries>
struct Access {
  static constexpr auto uses = [] {
    std::array<Use, (Entries::uses.size() + ... + 0)> all{};
    [[maybe_unused]] auto next = all.begin();
    ((next = std::copy(Entries::uses.begin(), Entries::uses.end(), next)), ...);
    return all;
  }();

  /// This list and some more.
  template <class... More>
  using And = Access<Entries..., More...>;
};

template <template <int> class Entries, class Indices>
struct Repetition;

template <template <int> class Entries, int... I>
struct Repetition<Entries, std::integer_sequence<int, I...>> : Access<Entries<I>...> {};

/// `Entries<0>` up to `Entries<Count - 1>`, for axes and lattice directions.
template <int Count, template <int> class Entries>
using Each = Repetition<Entries, std::make_integer_sequence<int, Count>>;

}  // namespace seam
