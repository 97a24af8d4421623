// toml++ follows nested keys by recursion, with no limit, so a text is looked over before it gets there.
#pragma once

#include <string_view>

namespace seam {

constexpr int deepest_nesting = 16;

/// The first line on which TOML nests more brackets than that, or has a key with more dots. 0 if there is none.
int line_nested_too_deep(std::string_view toml);

}  // namespace seam
