#pragma once

#include <span>
#include <string>
#include <string_view>

#include "seam/device/failure.hpp"

namespace seam {

/// Where a value came from, to be named when it is refused.
struct Origin {
  std::string text;  // such as "heat.toml:7: grid.cells"

  [[noreturn]] void refuse(std::string_view problem) const {
    throw InputError(text.empty() ? std::string(problem) : text + ": " + std::string(problem));
  }
};

/// "a, b or c"
std::string one_of(std::span<const std::string_view> choices);

/// Whether `word` could be `meant`, mistyped.
bool is_near(std::string_view word, std::string_view meant);

/// "did you mean ...?" if a choice is close to `word`, and otherwise "use ...".
std::string suggest(std::string_view word, std::span<const std::string_view> choices);

}  // namespace seam
