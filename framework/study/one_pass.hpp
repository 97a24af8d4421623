// The speed that no code exceeds if it takes its fields from memory, and back, in every step.
#pragma once

#include "seam/simulation/plan.hpp"

namespace seam {

/// Of one cell: the fields whose earlier values a step needs, and those whose new values are kept. Layers do not count.
std::size_t bytes_in_a_step(const Problem& problem);

/// In cell updates a second, by timing copies on the plan's devices. None if a step loops until a condition holds. All
/// ranks call it together.
std::optional<double> one_pass_limit(const Plan& plan);

}  // namespace seam
