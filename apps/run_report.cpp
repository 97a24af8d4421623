#include "seam/apps/run_report.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "seam/apps/signals.hpp"
#include "seam/simulation/words.hpp"
#include "seam/simulation/workload.hpp"
#include "seam/study/measurement.hpp"
#include "seam/study/study_json.hpp"
#include "seam/timing/bottleneck.hpp"

namespace seam {
namespace {

using Json = nlohmann::ordered_json;

/// Of a table that may have thousands; the JSON has them all.
constexpr int most_rows = 16;

double updates_per_second(const Simulation& simulation, const RunResult& result) {
  const double updates = static_cast<double>(simulation.plan().problem.grid.cells.product()) *
                         static_cast<double>(simulation.step() - result.first_step);
  return updates > 0 ? updates / simulation.wall_seconds() : 0;
}

void print_ledgers(const Simulation& simulation) {
  const Plan& plan = simulation.plan();
  const std::vector<Ledger> ledgers = simulation.ledgers();
  const auto print_row = [&](const std::string& label, const Ledger& ledger, double twice) {
    fmt::print("{:<16}", label);
    for (const double seconds : ledger.seconds) fmt::print("{:>9.1f}%", 100 * seconds / simulation.wall_seconds());
    fmt::print("   |{:>12.1f}%{:>15.1f}%\n", 100 * ledger.hidden_link / simulation.wall_seconds(), 100 * twice);
  };
  fmt::print("\n{:<16}{:>10}   |{:>13}{:>16}\n", "time spent", fmt::join(cause_names, ""), "hidden link",
             "computed twice");
  double twice = 0;
  for (int part = 0; part < std::ssize(ledgers); ++part) {
    const double own = share_computed_twice(plan, part);
    twice += own / static_cast<double>(ledgers.size());
    if (std::ssize(ledgers) <= most_rows)
      print_row(fmt::format("part {}, {}", part, plan.devices[plan.device_of(part)]->info().label), ledgers[part], own);
  }
  if (ledgers.size() > 1) print_row("mean", mean_of(ledgers), twice);
}

/// Those that leave a memory or are emulated, and of many, those that were exposed the longest.
void print_links(const Simulation& simulation) {
  const Plan& plan = simulation.plan();
  const std::vector<Traffic> traffic = simulation.traffic();
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < traffic.size(); ++i)
    if (traffic[i].busy_seconds() > 0) shown.push_back(i);
  if (shown.empty()) return;
  const std::size_t all = shown.size();
  std::ranges::sort(shown, std::greater{}, [&](std::size_t i) { return traffic[i].exposed_seconds(); });
  shown.resize(std::min<std::size_t>(all, most_rows));
  std::ranges::sort(shown);

  fmt::print("\n{:<26}{:>10}{:>10}{:>10}{:>10}{:>10}\n", "link", "transport", "sent", "GB/s", "hidden", "exposed");
  for (const std::size_t i : shown) {
    const Link& link = plan.links[i];
    const Traffic& own = traffic[i];
    const double percent = 100 / simulation.wall_seconds();
    fmt::print("{:<26}{:>10}{:>10}{:>10.3g}{:>9.1f}%{:>9.1f}%{}\n",
               plan.devices[link.from]->info().label + " to " + plan.devices[link.to]->info().label,
               name_of(link.transport), in_bytes(own.bytes), 1e-9 * static_cast<double>(own.bytes) / own.busy_seconds(),
               percent * own.hidden_seconds(), percent * own.exposed_seconds(), link.emulated ? "   emulated" : "");
  }
  if (all > shown.size()) fmt::print("and {} more; --json lists them all\n", all - shown.size());
}

void print_caveats(const Simulation& simulation) {
  fmt::print("\n");
  if (simulation.plan().shares_a_device())
    fmt::print("Parts shared a device, so this is not the speed of a device each.\n");
  if (const double share = simulation.shared_out_seconds() / simulation.wall_seconds(); share > 0)
    fmt::print("{:.0f}% of the time went to {}, and is shared out as that of timed passes was.\n", 100 * share,
               simulation.steps_in_graphs() > 0 ? "graphs" : "passes that were too short to time each");
}

Json parts_json(const Simulation& simulation) {
  const Plan& plan = simulation.plan();
  Json parts = Json::array();
  for (const Ledger& ledger : simulation.ledgers()) {
    const auto part = static_cast<int>(parts.size());
    const DeviceInfo& device = plan.devices[plan.device_of(part)]->info();
    parts.push_back({{"rank", device.rank},
                     {"device", device.label},
                     {"seconds", json_of(ledger)},
                     {"hidden_link_seconds", ledger.hidden_link},
                     {"computed_twice", share_computed_twice(plan, part)}});
  }
  return parts;
}

Json links_json(const Simulation& simulation) {
  const std::vector<Traffic> traffic = simulation.traffic();
  Json links = Json::array();
  for (const StudyLink& link : links_used(simulation)) {
    const Traffic& own = traffic[links.size()];
    links.push_back({{"from", link.from},
                     {"to", link.to},
                     {"kind", link.kind},
                     {"transport", link.transport},
                     {"bytes", own.bytes},
                     {"messages", own.messages},
                     {"busy_seconds", own.busy_seconds()},
                     {"hidden_seconds", own.hidden_seconds()},
                     {"exposed_seconds", own.exposed_seconds()},
                     {"gbps", or_null(link.gbps)},
                     {"emulated", simulation.plan().links[links.size()].emulated.has_value()}});
  }
  return links;
}

/// Prints them, and returns them for the JSON.
Json show_files(const Holdings& holdings) {
  const Folder& folder = holdings.folder;
  Json files{{"snapshots", Json::array()}, {"time_series", nullptr}, {"checkpoint", nullptr}};
  for (const auto& [step, entry] : holdings.snapshots)
    files["snapshots"].push_back((folder.path / entry.file).string());
  if (!holdings.snapshots.empty())
    fmt::print("output    {} listed in {}, and {}\n", counted(std::ssize(holdings.snapshots), "snapshot"),
               folder.index().string(), folder.picture().string());
  const auto show = [&](const char* key, std::string_view words, const std::string& file) {
    fmt::print("output    {} in {}\n", words, file), files[key] = file;
  };
  if (holdings.has_time_series) show("time_series", "time series", folder.time_series());
  if (holdings.checkpoint) show("checkpoint", "checkpoint", folder.checkpoint(*holdings.checkpoint));
  return files;
}

}  // namespace

void report_run(const Job& job, const Simulation& simulation, const Holdings& holdings, const RunResult& result) {
  const Plan& plan = simulation.plan();
  const std::string checksum = fmt::format("{:016x}", result.checksum);
  if (!plan.links.empty())
    fmt::print("links     {}{}\n", plan.transports_used(),
               plan.emulated_link.empty() ? "" : ", held back to " + plan.emulated_link);
  print_notes(doubts_about_emulation(simulation));
  const Json files = show_files(holdings);
  Json scalars = Json::object();
  for (const auto& [name, value] : result.scalars)
    fmt::print("result    {} = {:.10g}\n", name, value), scalars[name] = value;
  fmt::print("checksum  {} at time {:.6g}\n", checksum, simulation.time());
  fmt::print("speed     {:.4g} billion cell updates a second ({}): {:.3g} s of stepping, after {:.2g} s of set-up\n",
             updates_per_second(simulation, result) / 1e9, caveat_for(plan.basis(), plan.shares_a_device()),
             simulation.wall_seconds(), result.setup_seconds);
  const std::string bottleneck = name_bottleneck(simulation.ledgers(), slowest_link(simulation));
  if (!bottleneck.empty()) {
    print_ledgers(simulation), print_links(simulation), print_caveats(simulation);
    fmt::print("{}\n", bottleneck);
  }

  if (job.request.json.empty()) return;
  write_json(job, plan,
             {{"basis", plan.basis()},
              {"problem", describe(plan.problem)},
              {"devices", devices_on_hosts(plan.devices)},
              {"steps", simulation.step()},
              {"time", simulation.time()},
              {"checksum", checksum},
              {"scalars", scalars},
              {"setup_seconds", result.setup_seconds},
              {"wall_seconds", simulation.wall_seconds()},
              {"cell_updates_per_second", updates_per_second(simulation, result)},
              {"shared_device", plan.shares_a_device()},
              {"steps_in_graphs", simulation.steps_in_graphs()},
              {"shared_out_seconds", simulation.shared_out_seconds()},
              {"bottleneck", bottleneck},
              {"resumed_from_step", result.first_step},
              {"stopped_by", result.signal == 0 ? Json() : Json(name_of_signal(result.signal))},
              {"snapshots", files["snapshots"]},
              {"time_series", files["time_series"]},
              {"checkpoint", files["checkpoint"]},
              {"parts", parts_json(simulation)},
              {"links", links_json(simulation)}});
}

}  // namespace seam
