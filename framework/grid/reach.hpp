// How far, and in which directions, a result depends on its surroundings. Ghosts and messages follow from this.
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "seam/kernels/access.hpp"

namespace seam {

/// The 27 directions to a box's neighbours, and to itself.
constexpr Box directions{{-1, -1, -1}, {2, 2, 2}};

struct Reach {
  Index below, above;
  std::bitset<27> towards{1U << 13};  // by `directions`; the centre is always among them

  static Reach of(const Footprint& footprint);
  bool includes(Index direction) const { return towards[Layout::dense(directions).offset(direction)]; }
  Index widest() const { return max(below, above); }
  Box around(const Box& box) const { return box.grown(below, above); }
};

/// What either needs.
Reach operator|(const Reach& a, const Reach& b);
/// What one after the other needs: a star after a star reaches edges, and a third one corners.
Reach operator+(const Reach& a, const Reach& b);

/// What a pass needs, when it runs a chain of stages several times with no exchange in between.
struct PassReach {
  std::vector<Reach> ghosts;   // at its start, by field of the chain
  std::vector<Reach> margins;  // that each stage must compute beyond the part, in the order in which they run
};

PassReach pass_reach(std::span<const Use> uses, int stage_count, int repeats);

}  // namespace seam
