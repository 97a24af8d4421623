// A plan, as the cost model sees it.
#pragma once

#include "seam/simulation/plan.hpp"

namespace seam {

/// For that many parts, at the plan's depth and ghosts. Kernels run at nominal speed, unless the options give one.
Workload workload_of(const Plan& plan, const Options& options, int parts);

/// The share of a part's cell updates that are of ghosts, and so are made by a neighbour too.
double share_computed_twice(const Plan& plan, int part);

}  // namespace seam
