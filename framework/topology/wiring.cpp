#include "seam/topology/wiring.hpp"

#include <cstdio>
#include <iterator>
#include <regex>
#include <sstream>

#include "seam/topology/roster.hpp"

namespace seam {
namespace {

constexpr Wire unknown{"unknown", 12};

/// A path through more of the PCIe tree has less to spare.
std::optional<Wire> wire_for(const std::string& code) {
  const std::map<std::string, double> pcie{{"PIX", 24},  {"PXB", 22}, {"PHB", 16},
                                           {"NODE", 14}, {"SYS", 10}, {"SOC", 10}};
  if (pcie.contains(code)) return Wire{"pcie", pcie.at(code)};
  std::smatch links;
  if (std::regex_match(code, links, std::regex(R"(NV(\d{1,3}))"))) return Wire{"nvlink", 25.0 * std::stoi(links[1])};
  return code == "X" ? std::optional(Wire{"same-device", 1000}) : std::nullopt;
}

/// Empty if the program is missing.
std::string output_of(const char* command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command, "r"), pclose);
  std::string text;
  for (int letter = 0; pipe && (letter = std::fgetc(pipe.get())) != EOF;) text += static_cast<char>(letter);
  return text;
}

}  // namespace

// A row is "GPU2", then a code for each GPU in the order of their numbers, then codes for other devices.
WireTable read_wire_table(std::string text) {
  std::ranges::replace(text, '\r', '\n');
  constexpr std::size_t longest_line = 4096;
  const std::regex row_start(R"(\bGPU ?(\d{1,4})\b)");
  const std::regex access_code(R"(\b(OK|NS|CNS|GNS|TNS)\b)");  // in the table of `nvidia-smi topo -p2p`
  std::map<int, std::vector<Wire>> rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::smatch start;
    if (line.size() > longest_line || line.find("GPU") == std::string::npos ||
        !std::regex_search(line, start, row_start))
      continue;
    std::string rest = start.suffix();
    std::ranges::replace_if(
        rest, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
    std::istringstream words(rest);
    std::vector<Wire> row;
    for (std::string word; words >> word && wire_for(word);) row.push_back(*wire_for(word));
    if (std::regex_search(rest, access_code)) continue;
    const int number = std::stoi(start[1]);
    if (!row.empty() && rows.contains(number)) break;  // a second table
    if (!row.empty()) rows[number] = std::move(row);
  }

  WireTable table;
  for (const auto& [from, row] : rows)
    for (const auto& [to, other] : rows)
      if (from != to || rows.size() == 1) table.emplace(std::pair(from, to), to < std::ssize(row) ? row[to] : unknown);
  return table;
}

Wiring::Wiring(const Devices& devices) {
  const DeviceInfo& own = first_local(devices)->info();
  const bool has_pair = std::ranges::any_of(
      devices, [&](const auto& other) { return other->info().host == own.host && other->info().uuid != own.uuid; });
  const std::string said =
      has_pair ? output_of("exec 2>/dev/null; timeout 20 nvidia-smi -L && timeout 20 nvidia-smi topo -m") : "";
  const std::regex listed(R"(GPU (\d+):.*UUID: ([^)]+))");
  for (const std::string& text : Ranks::holding(devices).gather_text(said)) {
    View& view = views_.emplace_back(View{{}, read_wire_table(text)});
    for (std::sregex_iterator gpu(text.begin(), text.end(), listed); gpu != std::sregex_iterator(); ++gpu)
      view.numbers[(*gpu)[2]] = std::stoi((*gpu)[1]);
  }
}

Wire guess_wire(const DeviceInfo& from, const DeviceInfo& to) {
  if (from.host != to.host) return {"network", 8};
  if (from.label == to.label) return *wire_for("X");
  return from.is_gpu() ? unknown : Wire{"host", 10};
}

Wire Wiring::between(const DeviceInfo& from, const DeviceInfo& to) const {
  if (const Wire guess = guess_wire(from, to); guess.kind != unknown.kind) return guess;
  const View& view = views_[views_.size() > 1 ? from.rank : 0];
  if (!view.numbers.contains(from.uuid) || !view.numbers.contains(to.uuid)) return unknown;
  const auto found = view.table.find({view.numbers.at(from.uuid), view.numbers.at(to.uuid)});
  return found != view.table.end() ? found->second : unknown;
}

Devices Wiring::largest_set(const Devices& devices, std::string_view kind) const {
  Devices largest;
  for (const auto& first : devices) {
    Devices found{first};
    for (const auto& next : devices)
      if (std::ranges::all_of(found,
                              [&](const auto& member) { return between(member->info(), next->info()).kind == kind; }))
        found.push_back(next);
    if (found.size() > largest.size()) largest = found;
  }
  return largest;
}

}  // namespace seam
