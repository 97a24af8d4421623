#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "seam/apps/commands.hpp"
#include "seam/apps/job.hpp"
#include "seam/simulation/wavefront.hpp"
#include "seam/simulation/words.hpp"

namespace seam {
namespace {

using Json = nlohmann::ordered_json;

/// Prints the first rows of a table that may have thousands; the JSON has them all.
void print_rows(std::string_view heading, const std::vector<std::string>& rows) {
  constexpr std::size_t most = 16;
  if (!rows.empty()) fmt::print("\n{}\n", heading);
  for (std::size_t i = 0; i < std::min(most, rows.size()); ++i) fmt::print("  {}\n", rows[i]);
  if (rows.size() > most) fmt::print("  and {} more; --json lists them all\n", rows.size() - most);
}

Json show_parts(const Plan& plan) {
  const int dims = plan.problem.grid.dims;
  Json json = Json::array();
  std::vector<std::string> rows;
  for (int part = 0; part < plan.split.parts(); ++part) {
    const Box box = plan.split.box(part);
    const std::string& device = plan.devices[plan.device_of(part)]->info().label;
    rows.push_back(fmt::format("{:<4} {:<7} {} cells from ({})", part, device, in_axes(box.size(), dims),
                               fmt::join(as_list(box.low, dims), ", ")));
    json.push_back({{"device", device}, {"first", as_list(box.low, dims)}, {"cells", as_list(box.size(), dims)}});
  }
  print_rows("parts", rows);
  return json;
}

Json show_memory(const Job& job) {
  Json devices = Json::array();
  std::vector<std::string> rows{
      fmt::format("{:<7} {} for snapshots, checkpoints and staging", "host", in_bytes(job.memory.host))};
  for (std::size_t i = 0; i < job.plan.devices.size(); ++i) {
    const std::string& label = job.plan.devices[i]->info().label;
    rows.push_back(fmt::format("{:<7} {}", label, in_bytes(job.memory.devices[i])));
    devices.push_back({{"device", label}, {"bytes", job.memory.devices[i]}});
  }
  print_rows("memory", rows);
  return {{"host_bytes", job.memory.host}, {"devices", devices}};
}

Json show_ghosts(const Plan& plan) {
  constexpr std::array extents{"none", "faces", "faces and edges", "faces, edges and corners"};
  const int dims = plan.problem.grid.dims;
  Json json;
  std::vector<std::string> rows;
  for (std::size_t field = 0; field < plan.ghosts.size(); ++field) {
    const Reach& reach = plan.ghosts[field];
    int axes = 0;
    for_each(directions, [&](Index way) {
      if (reach.includes(way)) axes = std::max(axes, std::abs(way.x) + std::abs(way.y) + std::abs(way.z));
    });
    const std::string& name = plan.problem.fields[field].name;
    rows.push_back(fmt::format("{:<12} {} below, {} above; {}{}", name, in_axes(reach.below, dims),
                               in_axes(reach.above, dims), dims == 2 && axes == 2 ? "faces and corners" : extents[axes],
                               plan.written[field] ? "" : "; exchanged once"));
    json[name] = {{"below", as_list(reach.below, dims)}, {"above", as_list(reach.above, dims)}};
  }
  print_rows("ghosts", rows);
  return json;
}

Json show_links(const Plan& plan, bool are_transports_known) {
  Json json = Json::array();
  std::vector<std::string> rows;
  for (const Link& link : plan.links) {
    std::int64_t messages = 0;
    std::size_t bytes = 0;
    for (const Message& message : link.messages)
      if (plan.written[message.field]) ++messages, bytes += message.box.volume() * size_of(plan.problem.precision);
    const std::string& from = plan.devices[link.from]->info().label;
    const std::string& to = plan.devices[link.to]->info().label;
    const std::string_view transport = are_transports_known || link.is_inner() ? name_of(link.transport) : "auto";
    rows.push_back(fmt::format("{} to {}: {}, {}, transport {}", from, to, counted(messages, "message"),
                               in_bytes(bytes), transport));
    json.push_back({{"from", from}, {"to", to}, {"transport", transport}, {"messages", messages}, {"bytes", bytes}});
  }
  print_rows("links, in one exchange", rows);
  return json;
}

Json show_passes(const Plan& plan) {
  Json json = Json::array();
  std::vector<std::string> rows;
  for (const ChainPlan& entry : plan.chains) {
    const int repeats = entry.depth(plan.fuse);
    const std::vector<Sweep> sweeps = plan_pass(*entry.chain, repeats, entry.kernels);
    const FusedKernel* kernel = sweeps.front().fused.kernel;
    rows.push_back(fmt::format("{} run {} in {} over {}", counted(entry.chain->stage_count, "stage"),
                               counted(repeats, "time"), counted(std::ssize(sweeps), "sweep"),
                               Wavefront::suits(plan, *entry.chain) ? "tiles that stay in the cache" : "memory"));
    if (kernel != nullptr) {
      const Index tile = kernel->tile.useful;
      rows.back() +=
          fmt::format(", fused in tiles of {} cells with {} of shared memory",
                      tile.y > 1 ? in_axes(tile, 2) : std::to_string(tile.x), in_bytes(kernel->shared_bytes));
    }
    json.push_back({{"stages", entry.chain->stage_count},
                    {"repeats", repeats},
                    {"sweeps", sweeps.size()},
                    {"fused", kernel != nullptr}});
  }
  print_rows("passes", rows);
  return json;
}

}  // namespace

void plan_command(const Request& request) {
  Request planning = request;
  planning.purpose = Purpose::planning;
  const Job job = prepare_job(planning, read_input(request));
  print_summary(job);
  Json json{{"steps", job.plan.problem.steps}};
  json["parts"] = show_parts(job.plan);
  json["memory"] = show_memory(job);
  json["ghosts"] = show_ghosts(job.plan);
  json["passes"] = show_passes(job.plan);
  json["links"] =
      show_links(job.plan, job.options.transport || !request.machines.empty());  // last, or it would be copied
  write_json(job, job.plan, json);
  if (request.machines.empty()) job.refuse_if_too_large();
}

}  // namespace seam
