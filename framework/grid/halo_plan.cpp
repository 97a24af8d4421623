#include "seam/grid/halo_plan.hpp"

namespace seam {

std::vector<Message> messages_to(int part, const Split& split, std::span<const Reach> ghosts, Axes staggered) {
  std::vector<Message> messages;
  const Box own = split.box(part, staggered);
  for_each(directions, [&](Index direction) {
    const auto neighbour = split.neighbour(part, direction);
    if (!neighbour || direction == Index{}) return;
    const Box theirs = split.box(neighbour->part, staggered);
    for (int field = 0; field < std::ssize(ghosts); ++field) {
      const Box box = ghosts[field].around(own).shifted(-neighbour->shift) & theirs;
      if (ghosts[field].includes(direction) && !box.empty())
        messages.push_back({neighbour->part, part, field, box, neighbour->shift});
    }
  });
  return messages;
}

std::vector<Message> plan_halo(const Split& split, std::span<const Reach> ghosts, Axes staggered) {
  std::vector<Message> all;
  for (int part = 0; part < split.parts(); ++part) {
    const auto messages = messages_to(part, split, ghosts, staggered);
    all.insert(all.end(), messages.begin(), messages.end());
  }
  return all;
}

Box interior(const Split& split, int part, Axes staggered, Index ghosts, Index tile) {
  const Box own = split.box(part, staggered);
  Box inner = own;
  for (int axis = 0; axis < 3; ++axis) {
    if (split.neighbour(part, Index{}.with(axis, -1))) inner.low[axis] += round_up(ghosts[axis], tile[axis]);
    if (split.neighbour(part, Index{}.with(axis, 1)) && ghosts[axis] > 0) {
      const int cells = split.box(part).size()[axis];
      inner.high[axis] = own.low[axis] + (cells - ghosts[axis]) / tile[axis] * tile[axis];
    }
  }
  return inner;
}

}  // namespace seam
