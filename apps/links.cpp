#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "seam/apps/commands.hpp"
#include "seam/device/watchdog.hpp"
#include "seam/simulation/devices.hpp"
#include "seam/simulation/words.hpp"
#include "seam/study/link_import.hpp"
#include "seam/study/study_json.hpp"

namespace seam {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view uplink_advice =
    "These pairs slow down when all devices send at once, so their cards most likely share a PCIe switch's uplink, or "
    "the host's memory is the limit. Overlap hides that on large grids; else move a card to another slot.";

LinkSurvey measure(const Request& request, const Input& input) {
  Options options = read_options(input["run"]);
  set_timeout(options.timeout.value_or(default_timeout));
  options.parts.emplace(std::max(2, request.ranks.count()));  // counts only for CPU threads
  return survey_links([&] { return choose_devices(input["run"]["devices"], options, request.ranks).devices; },
                      request.ranks);
}

std::string figure(std::optional<double> value) { return value ? fmt::format("{:.4g}", *value) : "-"; }

std::string_view transport_of(const PairSurvey& pair) {
  const auto chosen = pair.choice();
  return pair.verdict() == Verdict::unknown && (pair.readings.empty() || chosen == TransportKind::staged) ? "auto"
         : chosen ? name_of(*chosen)
                  : "none";
}

void print_readings(const PairSurvey& pair) {
  for (const auto& [transport, largest] : pair.under(Load::one_way)) {
    fmt::print("{:<8} {:<8} {:<10}", pair.from, pair.to, name_of(transport));
    const auto sizes = pair.readings.find({transport, Load::one_way});
    if (!largest.is_sound() || sizes == pair.readings.end()) {
      fmt::print("{:>10}\n", largest.is_refused ? "refused" : "corrupt");
      continue;
    }
    fmt::print("{:>10.1f}", 1e6 * sizes->second.front().seconds);
    for (const Reading& reading : std::span(sizes->second).subspan(1))
      fmt::print("{:>10.4g}", reading.bytes_per_second / 1e9);
    for (const Load load : {Load::both_ways, Load::all_at_once}) {
      const Readings loaded = pair.under(load);
      const auto found = loaded.find(transport);
      fmt::print("{:>13}",
                 figure(found != loaded.end() ? std::optional(found->second.bytes_per_second / 1e9) : std::nullopt));
    }
    fmt::print("\n");
  }
}

void print_verdicts(const LinkSurvey& survey) {
  std::map<std::string_view, std::vector<std::string>> advised;
  std::size_t width = 8;
  for (const PairSurvey& pair : survey.pairs) width = std::max(width, pair.from.size());
  fmt::print("{:<{}} {:<8} {:<12}{:>10}{:>13}   {:<11}{}\n", "from", width, "to", "kind", "peer GB/s", "staged GB/s",
             "transport", "verdict");
  for (const PairSurvey& pair : survey.pairs) {
    const PeerEvidence evidence = pair.evidence();
    fmt::print("{:<{}} {:<8} {:<12}{:>10}{:>13}   {:<11}{}\n", pair.from, width, pair.to, pair.kind,
               figure(evidence.peer_gbps), figure(evidence.staged_gbps), transport_of(pair), name_of(pair.verdict()));
    for (const std::string& mishap : pair.mishaps) fmt::print("  {}\n", mishap);
    const std::string name = fmt::format("{} to {}", pair.from, pair.to);
    if (pair.verdict() != Verdict::ok) advised[advice_on(pair.verdict())].push_back(name);
    if (pair.shares_an_uplink()) advised[uplink_advice].push_back(name);
  }
  for (const auto& [advice, names] : advised)
    fmt::print("\n{}:\n  {}\n",
               names.size() == survey.pairs.size() ? "All pairs" : fmt::format("{}", fmt::join(names, ", ")), advice);
}

Json json_of(const PairSurvey& pair) {
  const PeerEvidence evidence = pair.evidence();
  Json measurements = Json::array();
  for (const auto& [setting, by_size] : pair.readings)
    for (const Reading& reading : by_size)
      if (reading.is_sound())
        measurements.push_back({{"transport", name_of(setting.first)},
                                {"load", load_names[static_cast<std::size_t>(setting.second)]},
                                {"bytes", std::llround(reading.bytes)},
                                {"gbps", reading.bytes_per_second / 1e9},
                                {"microseconds", reading.seconds * 1e6}});
  return {{"from", pair.from},
          {"to", pair.to},
          {"kind", pair.kind},
          {"peer_gbps", or_null(evidence.peer_gbps)},
          {"staged_gbps", or_null(evidence.staged_gbps)},
          {"nominal_gbps", or_null(pair.nominal_gbps)},
          {"transport", transport_of(pair)},
          {"verdict", name_of(pair.verdict())},
          {"advice", advice_on(pair.verdict())},
          {"shares_uplink", pair.shares_an_uplink()},
          {"mishaps", pair.mishaps},
          {"measurements", measurements}};
}

}  // namespace

void links_command(const Request& request) {
  const Input input = read_input(request);
  const bool is_measured = request.imports.empty();
  const LinkSurvey survey = is_measured ? measure(request, input) : import_links(request.imports);
  fmt::print("{}\n\n",
             is_measured ? "These figures are measured." : "These figures are imported: other tools measured them.");
  if (is_measured) {
    fmt::print("{:<28}{:>10}{:>30}{:>13}{:>13}\n", "", "latency", "GB/s one way", "both ways", "all at once");
    fmt::print("{:<8} {:<8} {:<10}{:>10}{:>10}{:>10}{:>10}{:>13}{:>13}\n", "from", "to", "transport", "us", "16 KiB",
               "1 MiB", "16 MiB", "16 MiB", "16 MiB");
    for (const PairSurvey& pair : survey.pairs) print_readings(pair);
    fmt::print("\n");
  }
  print_verdicts(survey);
  for (const std::string& note : survey.notes) fmt::print("\n{}\n", note);
  if (is_measured && survey.pairs.front().kind != "network" &&
      (!survey.devices.front().is_gpu() || survey.pairs.size() == 1))
    fmt::print("\nThese are not figures between two GPUs: {}.\n",
               survey.devices.front().is_gpu() ? "there is only one" : "the devices are CPU threads");

  Json pairs = Json::array();
  for (const PairSurvey& pair : survey.pairs) pairs.push_back(json_of(pair));
  write_json(request, survey.devices,
             {{"basis", is_measured ? "measured" : "imported"}, {"notes", survey.notes}, {"pairs", pairs}});
}

}  // namespace seam
