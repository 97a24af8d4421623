#include "seam/study/pasted_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <regex>
#include <sstream>

namespace seam {
namespace {

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string::npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  return result.append(text);
}

/// Such as "D\D 0 1 2", or "0 1 2".
std::optional<std::size_t> count_columns(const Line& heading) {
  const auto numbers = std::span(heading.words).subspan(number_in(heading.words.front()) ? 0 : 1);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    if (numbers[i] != std::to_string(i)) return std::nullopt;
  return numbers.empty() ? std::nullopt : std::optional(numbers.size());
}

/// The tools give every figure two decimals.
bool ends_in_mid_figure(const Line& row) {
  const std::size_t point = row.words.back().find('.');
  return row.has(".") && number_in(row.words.back()) &&
         (point == std::string::npos || point + 2 >= row.words.back().size());
}

}  // namespace

std::vector<Line> lines_of(std::string text) {
  constexpr std::size_t longest_line = 4096;
  for (const auto& [from, to] : std::map<std::string_view, std::string_view>{
           {"\r", "\n"}, {"|", " "}, {"`", " "}, {"\u00a0", " "}, {"\ufeff", ""}, {"&gt;", ">"}, {"&lt;", "<"}})
    text = replaced(text, from, to);
  const std::regex colour(R"(\x1b\[[0-9;]*m)");
  const std::regex prefix(R"([\s>]*(\[[^\]]*\](<\w+>)?:|\d+: )?)");
  std::vector<Line> lines;
  std::istringstream stream(text);
  for (std::string raw; std::getline(stream, raw);) {
    if (raw.size() > longest_line || raw.find_first_not_of(" \t>:-") == std::string::npos) continue;
    const bool is_coloured = raw.find('\x1b') != std::string::npos;
    raw = is_coloured ? std::regex_replace(raw, colour, "") : raw;
    std::smatch start;
    std::regex_search(raw, start, prefix, std::regex_constants::match_continuous);
    std::istringstream words(start.suffix());
    Line line{{std::istream_iterator<std::string>(words), {}}, {}};
    line.text = fmt::format("{}", fmt::join(line.words, " "));
    if (!line.words.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

std::optional<double> number_in(std::string_view word) {
  double number = NAN;
  const char* end = word.data() + word.size();
  const bool is_whole = std::from_chars(word.data(), end, number).ptr == end;
  return is_whole && std::isfinite(number) && number >= 0 ? std::optional(number) : std::nullopt;
}

Matrix matrix_at(std::span<const Line> lines) {
  if (lines.empty()) return {};
  const auto counted = count_columns(lines.front());
  const std::size_t columns = counted.value_or(lines.front().words.size() - 1);
  Matrix matrix;
  int row = 0;
  for (const Line& line : lines.subspan(counted ? 1 : 0)) {
    const auto cells = std::span(line.words).subspan(1);
    const auto is_figure = [](const std::string& word) { return word == "N/A" || number_in(word); };
    if (line.words.front() != std::to_string(row) || cells.size() != columns ||
        !std::ranges::all_of(cells, is_figure) || (&line == &lines.back() && ends_in_mid_figure(line)))
      break;
    for (int column = 0; column < std::ssize(cells); ++column)
      matrix[{row, column}] = number_in(cells[column]).value_or(0);
    ++row;
  }
  return matrix;
}

}  // namespace seam
