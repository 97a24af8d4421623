// Finds the step in which a run blew up. A check is a pass over all fields, so checks are rare, and by the next one a
// single bad value has spread. But the steps between two of them can be taken again, to the bit.
#pragma once

#include "seam/simulation/simulation.hpp"

namespace seam {

struct BlowUp {
  std::int64_t last_good = 0, first_bad = 0;  // steps
  std::string finding;                        // after the latter

  std::string message() const;
};

/// Narrows it down to one step, at the cost of two replays. `rewind` goes back to a step that is no later than the
/// last good one. All ranks call it together.
BlowUp narrowed(BlowUp blow_up, Simulation& simulation, const std::function<void()>& rewind);

}  // namespace seam
