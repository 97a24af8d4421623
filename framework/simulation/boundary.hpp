// Reads [boundary]. A side takes the narrowest of `x_low`, `x` and `all`, first from its field's own table.
#pragma once

#include "seam/simulation/problem.hpp"

namespace seam {

Axes read_periodic_axes(const Entry& boundary, int dims);

/// Sets every field's walls. `walled` has, for each field, the axes along which it may not lack them.
void read_walls(const Entry& boundary, Problem& problem, std::span<const Axes> walled);

}  // namespace seam
