// The cases that `seam bench` knows by name, and the one solver that exists only for them.
#pragma once

#include "seam/simulation/setup.hpp"

namespace seam {

Solver box_solver();

/// Each a name and the text of its input.
std::vector<std::pair<std::string, std::string>> bench_cases();

}  // namespace seam
