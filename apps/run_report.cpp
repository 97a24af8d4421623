#include "seam/apps/run_report.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "seam/simulation/words.hpp"
#include "seam/topology/wiring.hpp"

namespace seam {
namespace {

using Json = nlohmann::ordered_json;

double updates_per_second(const Simulation& simulation) {
  const double updates =
      static_cast<double>(simulation.plan().problem.grid.cells.product()) * static_cast<double>(simulation.step());
  return updates > 0 ? updates / simulation.wall_seconds() : 0;
}

bool parts_share_a_device(const Plan& plan) {
  std::set<std::string> labels;
  for (const auto& device : plan.devices) labels.insert(device->info().label);
  return std::ssize(labels) < plan.split.parts();
}

void print_ledger(const Simulation& simulation) {
  constexpr int most_rows = 16;
  const Plan& plan = simulation.plan();
  const std::vector<Ledger> ledgers = simulation.ledgers();
  const auto print_row = [&](const std::string& label, const Ledger& ledger) {
    fmt::print("{:<16}", label);
    for (const double seconds : ledger.seconds) fmt::print("{:>9.1f}%", 100 * seconds / simulation.wall_seconds());
    fmt::print("\n");
  };
  fmt::print("\n{:<16}{:>10}\n", "time spent", fmt::join(cause_names, ""));
  Ledger mean;
  for (int part = 0; part < std::ssize(ledgers); ++part) {
    if (std::ssize(ledgers) <= most_rows)
      print_row(fmt::format("part {}, {}", part, plan.devices[plan.device_of(part)]->info().label), ledgers[part]);
    mean += ledgers[part] * (1.0 / static_cast<double>(ledgers.size()));
  }
  if (ledgers.size() > 1) print_row("mean", mean);
  if (parts_share_a_device(plan)) fmt::print("Parts shared a device, so this is not the speed of a device each.\n");
  if (simulation.steps_in_graphs() > 0)
    fmt::print("{} of the steps ran in graphs, whose time is shared out as that of the others was.\n",
               simulation.steps_in_graphs());
}

Json parts_json(const Simulation& simulation) {
  const Plan& plan = simulation.plan();
  Json parts = Json::array();
  for (const Ledger& ledger : simulation.ledgers()) {
    Json seconds;
    for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
      seconds[std::string(cause_names[cause])] = ledger.seconds[cause];
    const DeviceInfo& device = plan.devices[plan.device_of(static_cast<int>(parts.size()))]->info();
    parts.push_back({{"rank", device.rank}, {"device", device.label}, {"seconds", seconds}});
  }
  return parts;
}

Json links_json(const Simulation& simulation) {
  const Plan& plan = simulation.plan();
  const Wiring wiring(plan.devices);
  Json links = Json::array();
  for (const Traffic& traffic : simulation.traffic()) {
    const Link& link = plan.links[links.size()];
    const DeviceInfo& from = plan.devices[link.from]->info();
    const DeviceInfo& to = plan.devices[link.to]->info();
    links.push_back({{"from", from.label},
                     {"to", to.label},
                     {"kind", wiring.between(from, to).kind},
                     {"transport", name_of(link.transport)},
                     {"bytes", traffic.bytes},
                     {"messages", traffic.messages},
                     {"busy_seconds", traffic.sender_seconds + traffic.receiver_seconds},
                     {"emulated", false}});
  }
  return links;
}

/// Such as "6 direct, 2 staged".
std::string transports_used(const Plan& plan) {
  std::map<TransportKind, int> counts;
  for (const Link& link : plan.links) ++counts[link.transport];
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [kind, count] : counts) words.push_back(fmt::format("{} {}", count, name_of(kind)));
  return fmt::format("{}", fmt::join(words, ", "));
}

}  // namespace

void report_run(const Job& job, const Simulation& simulation, const Series& series, const RunResult& result) {
  const std::string checksum = fmt::format("{:016x}", result.checksum);
  const std::vector<std::filesystem::path> snapshots = series.snapshots();
  if (!simulation.plan().links.empty()) fmt::print("links     {}\n", transports_used(simulation.plan()));
  if (!snapshots.empty())
    fmt::print("output    {} listed in {}, and {}\n", counted(std::ssize(snapshots), "snapshot"),
               series.index().string(), series.picture().string());
  fmt::print("checksum  {} at time {:.6g}\n", checksum, simulation.time());
  fmt::print("speed     {:.4g} billion cell updates a second: {:.3g} s of stepping, after {:.2g} s of set-up\n",
             updates_per_second(simulation) / 1e9, simulation.wall_seconds(), result.setup_seconds);
  if (simulation.step() > 0) print_ledger(simulation);

  if (job.request.json.empty()) return;
  write_json(job, simulation.plan(),
             {{"steps", simulation.step()},
              {"time", simulation.time()},
              {"checksum", checksum},
              {"setup_seconds", result.setup_seconds},
              {"wall_seconds", simulation.wall_seconds()},
              {"cell_updates_per_second", updates_per_second(simulation)},
              {"shared_device", parts_share_a_device(job.plan)},
              {"steps_in_graphs", simulation.steps_in_graphs()},
              {"resumed_from_step", 0},
              {"snapshots", std::vector<std::string>(snapshots.begin(), snapshots.end())},
              {"parts", parts_json(simulation)},
              {"links", links_json(simulation)}});
}

}  // namespace seam
