// The solvers that come with Seam.
#pragma once

#include "seam/simulation/problem.hpp"

namespace seam {

Solver heat_solver();

}  // namespace seam
