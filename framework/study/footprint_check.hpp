// Checks that hand-written kernels keep to what they declare. The compiler sees to that for all other stages.
#pragma once

#include "seam/device/device.hpp"
#include "seam/simulation/problem.hpp"

namespace seam {

/// Tries each on made-up values, in two corners of the grid. Names the first that depends on a point outside its
/// footprint, leaves a point of its box unwritten, or writes beyond that box; empty if none does.
std::string first_broken_promise(const Problem& problem, Device& device);

}  // namespace seam
