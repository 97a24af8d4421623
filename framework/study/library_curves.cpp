#include <algorithm>
#include <regex>
#include <set>

#include "seam/study/tool_output.hpp"

namespace seam {
namespace {

void read_osu_bw(std::span<const Line> lines, std::vector<LibraryCurve>& curves) {
  bool is_one_way = true;
  bool is_open = false;
  for (const Line& line : lines) {
    if (line.has("OSU ")) is_one_way = !line.has("Bi-Directional") && !line.has("Bi-directional"), is_open = false;
    if (is_one_way && line.has("Bandwidth (MB/s)")) curves.push_back({TransportKind::mpi}), is_open = true;
    const bool is_checked = line.words.size() == 3 && (line.words[2] == "Pass" || line.words[2] == "Fail");
    if (!is_open || (line.words.size() != 2 && !is_checked)) continue;
    const double bytes = number_in(line.words[0]).value_or(0);
    const double rate = 1e6 * number_in(line.words[1]).value_or(0);
    std::vector<Reading>& readings = curves.back().readings;
    if (bytes == 0 || rate == 0 || !line.has(".")) continue;
    is_open = readings.empty() || bytes > readings.back().bytes;
    if (is_open)
      readings.push_back(
          {.is_corrupt = line.has("Fail"), .seconds = bytes / rate, .bytes_per_second = rate, .bytes = bytes});
  }
}

/// A row is: size, count, type, up to two more words, and then time, algbw, busbw and errors, out of place and in
/// place.
std::optional<Reading> read_nccl_row(std::vector<std::string> words) {
  if (words.size() > 2 && words.back().find(':') != std::string::npos)
    words.resize(words.size() - 2);  // a date and time
  if (words.size() < 11 || words.size() > 13 || !number_in(words[1]) || std::isalpha(words[2].front()) == 0)
    return std::nullopt;
  const auto results = std::span(words).last(8);
  const double size = number_in(words[0]).value_or(0);
  const double seconds = 1e-6 * number_in(results[0]).value_or(0);
  const auto algorithm_gbps = number_in(results[1]);
  const auto bus_gbps = number_in(results[2]);
  if (size == 0 || seconds == 0 || !algorithm_gbps || !bus_gbps) return std::nullopt;
  // A collective puts more or less than its size on each link, as the two rates show once they have some digits.
  const double bytes = size * (*algorithm_gbps >= 0.5 ? *bus_gbps / *algorithm_gbps : 1);
  // Older versions give a rounding error there, such as 2e-07, and not a count.
  const bool is_wrong = results[3].find('e') == std::string::npos && number_in(results[3]).value_or(0) > 0;
  return Reading{.is_corrupt = is_wrong, .seconds = seconds, .bytes_per_second = bytes / seconds, .bytes = bytes};
}

void read_nccl_tests(std::span<const Line> lines, std::vector<LibraryCurve>& curves) {
  const std::regex rank(R"(Rank (\d+) .*Pid \d+ on (\S+) device)");
  std::vector<std::string> hosts;
  bool is_open = false;
  for (const Line& line : lines) {
    if (std::smatch said; line.has(" Pid ") && std::regex_search(line.text, said, rank)) {
      if (std::exchange(is_open, false)) hosts.clear();
      hosts.push_back(said[2]);
    }
    if (line.has("busbw")) is_open = false;
    if (is_open && line.has("Out of bounds values") && line.has("FAILED"))
      curves.back().readings.back().is_corrupt = true;
    const auto reading = read_nccl_row(line.words);
    if (!reading || reading->bytes == 0) continue;
    if (!std::exchange(is_open, true))
      curves.push_back(
          {TransportKind::nccl, {}, std::set(hosts.begin(), hosts.end()).size() > 1 ? "network" : "unknown"});
    // Sizes repeat if several types or cycles are run.
    std::vector<Reading>& readings = curves.back().readings;
    if (readings.empty() || reading->bytes > 1.01 * readings.back().bytes) readings.push_back(*reading);
    readings.back().is_corrupt = readings.back().is_corrupt || reading->is_corrupt;
  }
}

}  // namespace

std::vector<LibraryCurve> read_library_curves(std::span<const Line> lines) {
  std::vector<LibraryCurve> curves;
  read_osu_bw(lines, curves);
  read_nccl_tests(lines, curves);
  std::erase_if(curves, [](const LibraryCurve& curve) { return curve.readings.empty(); });
  return curves;
}

}  // namespace seam
