// Reads [[source]] and [[receiver]].
#pragma once

#include "seam/simulation/setup.hpp"

namespace seam {

/// The problem's points, with those of the two lists that the input has put in their place. The problem has its grid,
/// its time step and its rules for points, if it takes any.
PointSettings read_points(const Input& input, const Problem& problem);

/// Throws if no stage takes a field that the points use.
void check_points(const Problem& problem, const PointSettings& points);

}  // namespace seam
