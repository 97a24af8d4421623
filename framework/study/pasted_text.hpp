// Other tools' output as it arrives: quoted in a mail, drawn as a table, coloured, or among other text.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace seam {

struct Line {
  std::vector<std::string> words;
  std::string text;  // the words, a space apart

  bool has(std::string_view part) const { return text.find(part) != std::string::npos; }
};

/// Those that say something, without quoting, rules, colours and launchers' prefixes.
std::vector<Line> lines_of(std::string text);

/// None unless the whole word is a finite number that is not negative.
std::optional<double> number_in(std::string_view word);

/// By row and column. A cell that says N/A is 0.
using Matrix = std::map<std::pair<int, int>, double>;

/// The matrix that the lines start with, whose rows begin with their numbers. A row that is cut off is left out.
Matrix matrix_at(std::span<const Line> lines);

}  // namespace seam
