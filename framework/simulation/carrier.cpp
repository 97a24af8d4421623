#include "seam/simulation/carrier.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

namespace seam {
namespace {

using enum TransportKind;

constexpr double peer_latency = 3e-6, staged_latency = 15e-6, network_latency = 30e-6;

/// The rate is one way, and what copies reach. A staged parcel crosses PCIe twice, one after the other.
struct Preset {
  std::string_view name, kind;
  TransportKind transport;
  double gbps, latency;
};
constexpr std::array<Preset, 15> presets{{{"pcie3", "pcie", direct, 12, peer_latency},
                                          {"pcie4", "pcie", direct, 25, peer_latency},
                                          {"pcie5", "pcie", direct, 52, peer_latency},
                                          {"pcie3-staged", "pcie", staged, 6, staged_latency},
                                          {"pcie4-staged", "pcie", staged, 12.5, staged_latency},
                                          {"pcie5-staged", "pcie", staged, 26, staged_latency},
                                          {"nvlink1", "nvlink", direct, 72, peer_latency},
                                          {"nvlink2", "nvlink", direct, 145, peer_latency},
                                          {"nvlink3", "nvlink", direct, 275, peer_latency},
                                          {"nvlink4", "nvlink", direct, 370, peer_latency},
                                          {"nvlink5", "nvlink", direct, 770, peer_latency},
                                          {"ib-edr", "network", nccl, 12, network_latency},
                                          {"ib-hdr", "network", nccl, 24, network_latency},
                                          {"ib-ndr", "network", nccl, 48, network_latency},
                                          {"infiniband", "network", nccl, 24, network_latency}}};

std::string lowered(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

std::optional<Carrier> find_preset(const std::string& name, std::optional<TransportKind> named) {
  const auto squeezed = [](std::string_view text) {
    std::string letters = lowered(std::string(text));
    std::erase_if(letters, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
    return letters;
  };
  if (named && passes_host(*named))
    if (auto through_host = find_preset(name + "-staged", std::nullopt))
      return through_host->transport = *named, through_host;
  for (const Preset& preset : presets)
    if (squeezed(preset.name) == squeezed(name))
      return Carrier{std::string(preset.kind),
                     named.value_or(preset.transport),
                     {preset.gbps * 1e9, preset.latency},
                     std::string(preset.name)};
  return std::nullopt;
}

/// Bytes a second in one of it. A capital before a small b means bits, as in Gb/s.
std::optional<double> rate_unit(const std::string& unit) {
  const std::map<std::string, double> prefixes{{"", 1},        {"k", 1e3},     {"m", 1e6},
                                               {"g", 1e9},     {"t", 1e12},    {"ki", 0x1p10},
                                               {"mi", 0x1p20}, {"gi", 0x1p30}, {"ti", 0x1p40}};
  const std::size_t b = unit.find_first_of("bB");
  if (b == std::string::npos || !prefixes.contains(lowered(unit.substr(0, b)))) return std::nullopt;
  const std::string rest = lowered(unit.substr(b + 1));
  if (rest != "/s" && rest != "ps" && rest != "it/s") return std::nullopt;
  const bool is_bits = rest == "it/s" || (unit[b] == 'b' && (rest == "ps" || std::isupper(unit.front()) != 0));
  return prefixes.at(lowered(unit.substr(0, b))) / (is_bits ? 8 : 1);
}

LinkSpeed read_figures(std::string text, const Origin& origin) {
  const std::map<std::string, double> time_units{{"s", 1},     {"ms", 1e-3}, {"us", 1e-6},
                                                 {"µs", 1e-6}, {"μs", 1e-6}, {"ns", 1e-9}};
  const auto refuse = [&, given = text](std::string_view remedy) {
    origin.refuse(fmt::format("is {}; {}", given, remedy));
  };
  constexpr std::string_view form = "give one rate and one latency, with their units, as in 12GB/s,10us";
  std::erase(text, ' ');
  std::optional<double> rate;
  std::optional<double> latency;
  std::istringstream pieces(text);
  for (std::string piece; std::getline(pieces, piece, ',');) {
    double number = NAN;
    const char* end = piece.data() + piece.size();
    const std::string unit(std::from_chars(piece.data(), end, number).ptr, end);
    if (const auto bytes = rate_unit(unit); bytes && !rate)
      rate = number * *bytes;
    else if (time_units.contains(lowered(unit)) && !latency)
      latency = number * time_units.at(lowered(unit));
    else
      refuse(form);
  }
  if (!rate) refuse(form);
  if (!(*rate >= 1e3 && *rate <= 1e18)) refuse("give a rate from 1 kB/s to a million TB/s");
  if (latency && !(*latency >= 0 && *latency <= 10)) refuse("give a latency from 0 to 10 s");
  return {*rate, latency.value_or(0)};
}

}  // namespace

Carrier read_link(std::string_view text, std::optional<TransportKind> named, const Origin& origin) {
  if (auto preset = find_preset(std::string(text), named)) return *preset;
  if (text.find_first_of("0123456789.-") == text.find_first_not_of(' '))
    return {"unknown", named.value_or(direct), read_figures(std::string(text), origin), std::string(text)};
  std::vector<std::string_view> names(presets.size());
  std::ranges::transform(presets, names.begin(), &Preset::name);
  origin.refuse(
      fmt::format("is {}, which is no preset and no figures such as 12GB/s,10us; {}", text, suggest(text, names)));
}

Carrier nominal_carrier(std::string_view kind, double gbps, std::optional<TransportKind> named) {
  constexpr double staged_gbps = 12.5;
  const TransportKind transport = named.value_or(kind == "network" ? nccl : direct);
  const double latency = kind == "network" ? network_latency : passes_host(transport) ? staged_latency : peer_latency;
  return {std::string(kind), transport, {1e9 * (passes_host(transport) ? std::min(gbps, staged_gbps) : gbps), latency}};
}

}  // namespace seam
