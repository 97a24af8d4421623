#include "seam/input/nesting.hpp"

#include <algorithm>
#include <string>

namespace seam {
namespace {

/// The position of the last character of the string that opens at `at`.
std::size_t end_of_string(std::string_view toml, std::size_t at) {
  const char quote = toml[at];
  const std::string fence(toml.substr(at).starts_with(std::string(3, quote)) ? 3 : 1, quote);
  for (at += fence.size(); at < toml.size() && !toml.substr(at).starts_with(fence); ++at)
    if (quote == '"' && toml[at] == '\\') ++at;
  // Within three quotes, a text may end in more of them.
  return fence.size() == 1 ? at : std::min(toml.find_first_not_of(quote, at), toml.size()) - 1;
}

}  // namespace

int line_nested_too_deep(std::string_view toml) {
  int brackets = 0;
  int dots = 0;
  for (std::size_t at = 0; at < toml.size(); ++at) {
    const auto is_any_of = [letter = toml[at]](std::string_view letters) {
      return letters.find(letter) != std::string::npos;
    };
    if (is_any_of("\"'")) at = end_of_string(toml, at);
    if (is_any_of("#")) at = std::min(toml.find('\n', at), toml.size());
    if (is_any_of("#\n,=")) dots = 0;
    if (is_any_of(".")) ++dots;
    if (is_any_of("[{")) ++brackets;
    if (is_any_of("]}")) --brackets;
    if (std::max(brackets, dots) > deepest_nesting)
      return 1 + static_cast<int>(std::ranges::count(toml.substr(0, at), '\n'));
  }
  return 0;
}

}  // namespace seam
