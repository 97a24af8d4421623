#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <set>
#include <sstream>

#include "seam/study/tool_output.hpp"

namespace seam {
namespace {

using Lines = std::span<const Line>;

/// Older versions list groups such as "[0 1]", within which all have access.
Matrix read_cliques(Lines lines) {
  const std::regex group(R"(\[([\d ]+)\])");
  std::map<int, int> clique_of;
  int clique = 0;
  for (; !lines.empty() && std::regex_search(lines.front().text, group); lines = lines.subspan(1))
    for (std::sregex_iterator found(lines.front().text.begin(), lines.front().text.end(), group);
         found != std::sregex_iterator(); ++found, ++clique) {
      std::istringstream numbers((*found)[1]);
      for (int gpu = 0; numbers >> gpu && gpu < 256;) clique_of[gpu] = clique;
    }
  Matrix access;
  for (const auto& [from, own] : clique_of)
    for (const auto& [to, other] : clique_of) access[{from, to}] = own == other ? 1 : 0;
  return access;
}

/// What the p2p test says of peer access from the first of these lines on.
Matrix read_peer_access(Lines lines) {
  static const std::regex access(R"(Device=(\d{1,3}) (CAN|CANNOT) Access Peer Device=(\d{1,3}))");
  const Line& line = lines.front();
  if (std::smatch said; line.has("Access Peer") && std::regex_search(line.text, said, access))
    return {{{std::stoi(said[1]), std::stoi(said[3])}, said[2] == "CAN" ? 1.0 : 0.0}};
  if (line.has("P2P Connectivity Matrix")) return matrix_at(lines.subspan(1));
  return line.has("P2P Cliques") ? read_cliques(lines.subspan(line.has("[") ? 0 : 1)) : Matrix{};
}

void read_p2p_test(Lines lines, GpuTables& found) {
  const std::map<std::string, Figure> titles{{"Unidirectional P2P=Disabled Bandwidth", Figure::staged_gbps},
                                             {"Unidirectional P2P=Enabled Bandwidth", Figure::peer_gbps},
                                             {"P2P=Disabled Latency", Figure::staged_microseconds},
                                             {"P2P=Enabled Latency", Figure::peer_microseconds}};
  const bool has_writes = std::ranges::any_of(lines, [](const Line& line) { return line.has("(P2P Writes)"); });
  for (; !lines.empty(); lines = lines.subspan(1)) {
    const Line& line = lines.front();
    if (has_writes && line.has("(P2P Reads)")) continue;  // Seam's transports write
    if (Matrix access = read_peer_access(lines); !access.empty())
      found.tables.push_back({"peer access", Figure::peer_access, std::move(access)});
    if (line.has("P2P=Enabled") && line.has("Matrix")) found.ends_in_peer_test = matrix_at(lines.subspan(1)).empty();
    for (const auto& [title, figure] : titles)
      if (line.has(title)) found.tables.push_back({title, figure, matrix_at(lines.subspan(1))});
  }
}

/// nvbandwidth gives no rate for a pair without peer access.
void add_peer_rates(const std::string& test, const Matrix& matrix, bool is_row_to_column, GpuTables& found) {
  Matrix rates;
  Matrix access;
  for (const auto& [cell, gbps] : matrix) {
    const auto pair = is_row_to_column ? cell : std::pair(cell.second, cell.first);
    rates[pair] = gbps, access[pair] = gbps > 0 ? 1 : 0;
  }
  found.tables.push_back({test, Figure::peer_gbps, rates});
  found.tables.push_back({"peer access", Figure::peer_access, access});
}

/// A staged parcel is as slow as the slower of its two crossings.
void add_staged_rates(const std::map<int, double>& to_host, const std::map<int, double>& from_host, GpuTables& found) {
  Matrix staged;
  for (const auto& [from, up] : to_host)
    for (const auto& [to, down] : from_host) staged[{from, to}] = std::min(up, down);
  found.tables.push_back({"copies to and from the host", Figure::staged_gbps, staged});
}

/// Which way the data went is told by the arrow in each title.
void read_nvbandwidth(Lines lines, GpuTables& found) {
  const std::regex title(R"((CPU|GPU) ?\(row\) (->|<-) GPU ?\(column\) bandwidth \(GB/s\))");
  std::array<std::map<int, double>, 2> host_rates;  // to it, and from it
  bool is_crowded = false;
  bool is_waived = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Line& line = lines[i];
    is_waived = is_waived || line.has("Waiving device_to_device_memcpy");
    if (line.has("Running ")) is_crowded = line.has("all_to") || line.has("to_all") || line.has("bidirectional");
    std::smatch said;
    if (is_crowded || !line.has("(row)") || !std::regex_search(line.text, said, title)) continue;
    const Matrix matrix = matrix_at(lines.subspan(i + 1));
    auto& best = host_rates[said[2] == "->" ? 1 : 0];
    if (said[1] == "GPU")
      add_peer_rates(line.text, matrix, said[2] == "->", found);
    else
      for (const auto& [cell, gbps] : matrix) best[cell.second] = std::max(best[cell.second], gbps);
  }
  add_staged_rates(host_rates[0], host_rates[1], found);
  if (!is_waived) return;
  Matrix none = found.tables.back().by_pair;  // it waives those tests where no pair has access
  for (auto& [pair, cell] : none) cell = 0;
  found.tables.push_back({"peer access", Figure::peer_access, none});
}

/// Both tools count as CUDA does, which puts the fastest card first.
void renumber_in_pci_order(Lines lines, GpuTables& found) {
  const std::regex p2p(R"(Device: (\d{1,3}),.*pciBusID: (\w+), pciDeviceID: (\w+), pciDomainID: ?(\w+))");
  const std::regex nvbandwidth(R"(Device (\d{1,3}):.*\((\w+):(\w+):(\w+)\))");
  std::set<std::pair<std::string, int>> by_address;
  for (const Line& line : lines) {
    const auto add = [&](const std::string& gpu, const std::string& domain, const std::string& bus,
                         const std::string& slot) {
      by_address.emplace(fmt::format("{:0>8}{:0>8}{:0>8}", domain, bus, slot), std::stoi(gpu));
    };
    if (std::smatch said; line.has("pciBusID") && std::regex_search(line.text, said, p2p))
      add(said[1], said[4], said[2], said[3]);
    else if (line.has("Device ") && std::regex_search(line.text, said, nvbandwidth))
      add(said[1], said[2], said[3], said[4]);
  }
  std::map<int, int> numbers;
  for (const auto& [address, gpu] : by_address) numbers.try_emplace(gpu, static_cast<int>(numbers.size()));
  std::vector<PairTable> tables = found.tables;
  for (PairTable& table : tables)
    for (const auto& [pair, cell] : std::exchange(table.by_pair, {})) {
      if (!numbers.contains(pair.first) || !numbers.contains(pair.second)) return;
      table.by_pair[{numbers[pair.first], numbers[pair.second]}] = cell;
    }
  found.tables = std::move(tables);
}

}  // namespace

std::string printed_form_of_nvbandwidth(const std::string& text) try {
  const std::size_t brace = text.rfind('{', text.find("\"nvbandwidth\""));
  if (text.find("\"bandwidth_matrix\"") == std::string::npos || brace == std::string::npos) return "";
  nlohmann::json json;
  std::istringstream(text.substr(brace)) >> json;
  std::string printed;
  for (const auto& test : json.at("nvbandwidth").at("testcases")) {
    printed += fmt::format("{} {}.\n{}\n", test.value("status", "") == "Waived" ? "Waiving" : "Running",
                           test.value("name", ""), test.value("bandwidth_description", ""));
    int row = 0;
    for (const auto& cells : test.value("bandwidth_matrix", std::vector<std::vector<std::string>>{}))
      printed += fmt::format("{} {}\n", row++, fmt::join(cells, " "));
  }
  return printed + "end\n";
} catch (const nlohmann::json::exception&) {
  return "";
}

GpuTables read_gpu_tables(Lines lines) {
  GpuTables found;
  read_p2p_test(lines, found);
  read_nvbandwidth(lines, found);
  for (PairTable& table : found.tables)
    std::erase_if(table.by_pair, [](const auto& cell) { return cell.first.first == cell.first.second; });
  renumber_in_pci_order(lines, found);
  return found;
}

}  // namespace seam
