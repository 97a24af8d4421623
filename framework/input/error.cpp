#include "seam/input/error.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace seam {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

}  // namespace

std::string one_of(std::span<const std::string_view> choices) {
  std::string text;
  for (std::size_t i = 0; i < choices.size(); ++i)
    text.append(i == 0 ? "" : i + 1 == choices.size() ? " or " : ", ").append(choices[i]);
  return text;
}

bool is_near(std::string_view word, std::string_view meant) {
  return edit_distance(word, meant) <= std::min<std::size_t>(2, word.size() / 2);
}

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
  if (choices.empty()) return "remove it";
  const std::string_view nearest = *std::min_element(
      choices.begin(), choices.end(), [&](auto a, auto b) { return edit_distance(word, a) < edit_distance(word, b); });
  if (is_near(word, nearest)) return "did you mean " + std::string(nearest) + "?";
  return "use " + one_of(choices);
}

}  // namespace seam
