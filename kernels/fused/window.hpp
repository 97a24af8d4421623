// The points of one field that a thread reads to update its patch, and who holds each of them.
//
//              .  s  s  .        o  its own patch, in its registers
//              l  o  o  l        l  another lane's: a warp spans the tile along x, so a shuffle fetches it
//              l  o  o  l        s  another warp's: warps are stacked along y, so it comes through shared memory
//              .  s  s  .
#pragma once

#include <array>

#include "seam/kernels/stages.hpp"

namespace seam::fused {

/// A list that can be built at compile time.
template <class Item, int Capacity>
struct List {
  std::array<Item, Capacity> items{};
  int size = 0;

  constexpr void push(const Item& item) { items[size++] = item; }
  constexpr int find(const Item& item) const {
    for (int i = 0; i < size; ++i)
      if (items[i] == item) return i;
    return -1;
  }
};

/// Where a point lives, seen from the thread that reads it.
struct Owner {
  int lanes, warps;  // how far away the thread is
  int column, row;   // within that thread's patch
  int ahead;         // in planes

  constexpr bool is_self() const { return lanes == 0 && warps == 0; }
};

constexpr Owner owner_of(Index point, Index patch, int dims) {
  const int y = dims == 3 ? point.y : 0;
  return {floor_div(point.x, patch.x), floor_div(y, patch.y), floor_mod(point.x, patch.x), floor_mod(y, patch.y),
          point[dims - 1]};
}

/// A row of a patch that other warps read.
struct SharedRow {
  int row = 0, ahead = 0;

  friend constexpr bool operator==(SharedRow a, SharedRow b) { return a.row == b.row && a.ahead == b.ahead; }
};

constexpr int max_patch_rows = 4;
using SharedRows = List<SharedRow, max_patch_rows * Footprint::width>;

constexpr SharedRows shared_rows(const Footprint& footprint, Index patch, int dims) {
  SharedRows rows;
  footprint.for_each_offset([&](Index offset) {
    for (int row = 0; row < patch.y && offset.y != 0; ++row) {
      const Owner owner = owner_of(offset + Index{0, row, 0}, patch, dims);
      if (owner.warps != 0 && rows.find({owner.row, owner.ahead}) < 0) rows.push({owner.row, owner.ahead});
    }
  });
  return rows;
}

template <class Stages, int U, int PatchX, int PatchY>
struct Window {
  using Real = typename Stages::Real;
  static constexpr Index patch{PatchX, PatchY, 1};
  static constexpr Box bounds = Stages::uses[U].footprint.bounds().grown({}, patch - Index{1, 1, 1});

  /// For each point within `bounds`, its place in `values` plus one, or 0 if the window lacks it.
  static constexpr auto places = [] {
    std::array<int, bounds.volume()> marks{};
    Stages::uses[U].footprint.for_each_offset([&](Index offset) {
      for_each(Box{{}, patch}, [&](Index cell) { marks[Layout::dense(bounds).offset(cell + offset)] = 1; });
    });
    int count = 0;
    for (int& mark : marks) mark = mark == 0 ? 0 : ++count;
    return marks;
  }();
  static constexpr int size = *std::max_element(places.begin(), places.end());

  static constexpr int place_of(Index point) {
    return bounds.contains(point) ? places[Layout::dense(bounds).offset(point)] - 1 : -1;
  }

  /// Relative to the first cell of the patch.
  static constexpr auto points = [] {
    std::array<Index, size> list{};
    for_each(bounds, [&](Index point) {
      if (place_of(point) >= 0) list[place_of(point)] = point;
    });
    return list;
  }();

  static constexpr SharedRows shared = shared_rows(Stages::uses[U].footprint, patch, Stages::dims);

  std::array<Real, size> values;
};

}  // namespace seam::fused
