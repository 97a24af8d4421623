// Which boxes go from which part to which in an exchange.
#pragma once

#include <span>
#include <vector>

#include "seam/grid/reach.hpp"
#include "seam/grid/split.hpp"

namespace seam {

/// One face, edge or corner of one field.
struct Message {
  int from = 0, to = 0;  // parts
  int field = 0;
  Box box;      // in the sender's indices
  Index shift;  // to the receiver's
};

/// The messages that fill one part's ghosts. `ghosts` is by field; all fields span the points of `staggered`.
std::vector<Message> messages_to(int part, const Split& split, std::span<const Reach> ghosts, Axes staggered);

/// The messages of all parts, in an order that all agree on. Needs `!split.too_thin_for` any of the ghosts.
std::vector<Message> plan_halo(const Split& split, std::span<const Reach> ghosts, Axes staggered);

/// What is left of a part's box once a shell is taken off each side that has a neighbour. The shell is at least
/// `ghosts` thick, and is cut where the tiles that cover the box meet, so that neither side is left with thin ones.
Box interior(const Split& split, int part, Axes staggered, Index ghosts, Index tile);

}  // namespace seam
