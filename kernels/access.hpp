// How a stage declares what it touches.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include "seam/kernels/footprint.hpp"

namespace seam {

/// A string literal as a template argument.
template <std::size_t Size>
struct Name {
  std::array<char, Size> letters{};

  // NOLINTNEXTLINE(*-avoid-c-arrays, *-explicit-constructor): it is made from a literal
  constexpr Name(const char (&literal)[Size]) { std::copy_n(literal, Size, letters.begin()); }
  /// nvcc respells a name in this form for the host compiler.
  explicit constexpr Name(std::array<char, Size> spelt) : letters(spelt) {}
};

/// Where in its cell a field lives, as the axes along which it is shifted to the cell's low face.
constexpr Axes centres = 0, x_faces = 1, y_faces = 2, z_faces = 4;
constexpr Axes x_edges = y_faces | z_faces, y_edges = x_faces | z_faces, z_edges = x_faces | y_faces;

struct FieldId {
  std::string_view name;
  Axes staggered = centres;
};

/// nvcc cannot compile a kernel whose template arguments hold a `Name`, so these types hold its letters.
template <Axes Staggered, char... Letters>
struct Named {
  static constexpr std::array letters{Letters...};
  static constexpr FieldId id{{letters.data(), letters.size()}, Staggered};
};

template <auto Called, Axes Staggered, class Indices = std::make_index_sequence<Called.letters.size() - 1>>
struct Spelling;

template <auto Called, Axes Staggered, std::size_t... I>
struct Spelling<Called, Staggered, std::index_sequence<I...>> {
  using Type = Named<Staggered, Called.letters[I]...>;
};

template <Name Called, Axes Staggered = centres>
using Field = typename Spelling<Called, Staggered>::Type;

/// The largest value that a stage offers in any cell of the grid.
template <Name Called>
using Maximum = Field<Called>;

enum class Role { read, write, reduce };

/// One entry of a stage's `Access`. The last three members are filled in when stages are chained.
struct Use {
  Role role = Role::read;
  FieldId id;
  Footprint declared{};
  Footprint footprint{};  // the declared one and its mirror images
  int stage = 0;
  int field = 0;  // among the chain's fields
};

template <class F, Footprint Declared = Footprint{}>
struct Read {
  static constexpr Use use{Role::read, F::id, Declared};
};

template <class F>
struct Write {
  static constexpr Use use{Role::write, F::id};
};

template <class M>
struct Reduce {
  static constexpr Use use{Role::reduce, M::id};
};

template <class... Entries>
struct Access {
  static constexpr std::array<Use, sizeof...(Entries)> uses{Entries::use...};

  /// This list and some more.
  template <class... More>
  using And = Access<Entries..., More...>;
};

}  // namespace seam
