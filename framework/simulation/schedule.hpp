// Chooses how a plan is cut, in space and in time, by the cost model.
#pragma once

#include "seam/simulation/plan.hpp"

namespace seam {

/// Sets the plan's split, depth, ghosts, overlap and workload. What the options name stays so, where it can be had.
void choose_schedule(Plan& plan, const Options& options);

}  // namespace seam
