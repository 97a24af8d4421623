#include "seam/study/tables.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace seam {
namespace {

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

/// A spreadsheet would run a text that starts like a formula.
std::string csv_text(std::string_view text) {
  std::string quoted = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::vector<std::vector<std::string>> table_of(const StudySeries& series) {
  const bool has_spread =
      std::ranges::any_of(series.points, [](const auto& point) { return point.spread().has_value(); });
  std::vector<std::size_t> causes;  // the first four, and any other that shows
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    if (cause <= static_cast<std::size_t>(Cause::imbalance) ||
        std::ranges::any_of(series.points, [&](const auto& point) {
          return point.ledger.seconds[cause] >= 0.0005 * point.seconds_per_step;
        }))
      causes.push_back(cause);

  std::vector<std::vector<std::string>> rows{{"parts", "split", "fuse", "a step", "speed-up", "efficiency"}};
  if (has_spread) rows.front().insert(rows.front().begin() + 4, "spread");
  for (const std::size_t cause : causes) rows.front().emplace_back(cause_names[cause]);
  rows.front().emplace_back("hidden");
  for (const StudyPoint& point : series.points) {
    auto& row = rows.emplace_back(std::vector{fmt::format("{}{}", point.parts, point.shared_device ? "*" : ""),
                                              fmt::format("{}", fmt::join(point.split, "x")),
                                              std::to_string(point.fuse), in_time(point.seconds_per_step)});
    if (has_spread) row.push_back(point.spread() ? percent(*point.spread()) : "-");
    row.push_back(fmt::format("{:.2f}", point.speedup())), row.push_back(percent(point.efficiency));
    for (const std::size_t cause : causes) row.push_back(percent(point.ledger.seconds[cause] / point.seconds_per_step));
    row.push_back(percent(point.ledger.hidden_link / point.seconds_per_step));
  }
  return rows;
}

std::string text_of(const StudySeries& series) {
  std::string text = fmt::format("{} ({})\n", series.label, series.caveat());
  const auto rows = table_of(series);
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows)
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  if (std::ranges::any_of(series.points, &StudyPoint::shared_device))
    text += "  * Parts shared a device, so this is not the speed of a device each.\n";
  for (const std::string& note : series.notes) text += fmt::format("  note: {}\n", note);
  if (const std::string conclusion = series.conclusion(); !conclusion.empty())
    text += fmt::format("  {}\n", conclusion);
  return text;
}

std::string csv_of(const Study& study) {
  std::string csv = fmt::format(
      "label,basis,scaling,parts,shared_device,cells,split,fuse,overlap,transport,seconds_per_step,spread,"
      "speedup,efficiency,{},hidden_link,computed_twice\n",
      fmt::join(cause_names, ","));
  for (const StudySeries& series : study)
    for (const StudyPoint& point : series.points)
      csv += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n", csv_text(series.label),
                         csv_text(series.basis), series.is_weak ? "weak" : "strong", point.parts, point.shared_device,
                         fmt::join(point.cells, "x"), fmt::join(point.split, "x"), point.fuse, point.overlap,
                         csv_text(point.transport), point.seconds_per_step,
                         point.spread() ? fmt::to_string(*point.spread()) : "", point.speedup(), point.efficiency,
                         fmt::join(point.ledger.seconds, ","), point.ledger.hidden_link, point.computed_twice);
  return csv;
}

}  // namespace seam
