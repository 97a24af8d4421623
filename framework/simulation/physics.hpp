// What in an input decides the result, in a form that files can carry and a later run can compare.
#pragma once

#include "seam/simulation/setup.hpp"

namespace seam {

/// A JSON object with an entry for each key, however it is spelt, but for those that only say how far, how and whither.
/// A file stands there as a checksum of its numbers. All ranks call it together, and share the reading.
std::string describe_physics(const Input& input, const Problem& problem, const Ranks& ranks);

/// "heat.diffusivity was 1, and is 2". Empty if they agree.
std::string changes_in_physics(const std::string& before, const std::string& now);

}  // namespace seam
