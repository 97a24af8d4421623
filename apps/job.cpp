#include "seam/apps/job.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "seam/device/watchdog.hpp"
#include "seam/simulation/fit.hpp"
#include "seam/simulation/words.hpp"
#include "seam/study/machine.hpp"
#include "seam/study/measurement.hpp"
#include "seam/topology/roster.hpp"

namespace seam {
namespace {

std::string describe_time(const Problem& problem) {
  const std::string steps = counted(problem.steps, "step");
  if (problem.is_steady) return "solved in one step";
  if (!problem.end) return fmt::format("{} of {:.6g}", steps, problem.dt);
  if (std::isinf(problem.end_time)) return steps + " of a length that adapts";
  return fmt::format("up to time {:.6g} in steps that adapt{}", problem.end_time,
                     problem.steps < Problem::max_steps ? ", or " + steps : "");
}

void read_checkpoint_keys(const Entry& table, Output& output) {
  if (const Entry every = table["checkpoint_every"]) output.checkpoint_every = every.integer(0, Problem::max_steps);
  const Entry seconds = table["checkpoint_seconds"];
  output.checkpoint_seconds = seconds.number_or(output.checkpoint_seconds);
  if (output.checkpoint_seconds < 0) seconds.refuse("give a time in seconds, or 0 for never");
  output.asks_for_checkpoints = output.checkpoint_every > 0 || (seconds && output.checkpoint_seconds > 0);
}

/// Of the host's copy of the fields, which snapshots and checkpoints share.
std::size_t copy_bytes(const Plan& plan, const Output& output) {
  const Problem& problem = plan.problem;
  const bool has_checkpoints = output.checkpoint_every > 0 || output.checkpoint_seconds > 0;
  std::size_t points = 0;
  for (int field = 0; field < std::ssize(problem.fields); ++field) {
    const Box whole = problem.grid.points(problem.fields[field].staggered);
    if (std::ranges::count(output.fields, field) > 0)
      points += whole.volume();
    else if (has_checkpoints && plan.written[field])
      for (const Box& piece : problem.pieces_of(field, whole)) points += piece.volume();
  }
  return points * size_of(problem.precision);
}

}  // namespace

Output read_output(const Input& input, const Problem& problem) {
  const Entry table = input["output"];
  table.allow_only({"directory", "every", "fields", "scalars_every", "checkpoint_every", "checkpoint_seconds"});
  Output output;
  output.directory =
      table["directory"] ? table["directory"].text() : ("out" / std::filesystem::path(input.name()).stem()).string();
  if (output.directory.empty()) table["directory"].refuse("name a folder, or \".\"");
  if (table["every"]) output.every = table["every"].integer(0, Problem::max_steps);
  if (const Entry every = table["scalars_every"]) {
    if (problem.shown_scalars.empty()) every.refuse(fmt::format("{} reports no scalars; remove it", problem.solver));
    output.scalars_every = every.integer(0, Problem::max_steps);
  }
  output.has_time_series = output.scalars_every > 0 || !problem.points.receivers.empty();

  std::vector<std::string_view> names;
  for (const FieldSetting& field : problem.fields) {
    if (field.is_state && !table["fields"]) output.fields.push_back(static_cast<int>(names.size()));
    names.emplace_back(field.name);
  }
  for (const Entry& name : table["fields"] ? table["fields"].list() : std::vector<Entry>{})
    if (const auto field = static_cast<int>(name.choice(names));
        std::count(output.fields.begin(), output.fields.end(), field) == 0)
      output.fields.push_back(field);
  if (!output.has_snapshots()) output.every = 0;
  read_checkpoint_keys(table, output);
  return output;
}

std::string device_names(const Devices& devices) {
  std::map<std::string, int> counts;
  std::set<std::string> labels;
  for (const auto& device : devices)
    if (labels.insert(device->info().label).second) ++counts[device->info().model];
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const auto& [model, count] : counts) names.push_back(fmt::format("{} x {}", count, model));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string devices_on_hosts(const Devices& devices) {
  std::set<std::string> hosts;
  for (const auto& device : devices) hosts.insert(device->info().host);
  return fmt::format("{} in {}", device_names(devices),
                     hosts.size() == 1 ? *hosts.begin() : counted(std::ssize(hosts), "machine"));
}

std::string describe(const Problem& problem) {
  return fmt::format("{}, {} cells, {}", problem.solver, in_axes(problem.grid.cells, problem.grid.dims),
                     name_of(problem.precision));
}

void refuse_without_steps(const Input& input, const Problem& problem) {
  if (problem.steps == 0) input["time"].origin().refuse("has no steps to time; give at least one");
}

Job prepare_job(const Request& request, const Input& input) {
  Options options = read_options(input["run"]);
  if (!request.trace.empty()) options.timing = Timing::traced;
  set_timeout(options.timeout.value_or(default_timeout));
  std::optional<Machine> machine;
  if (!request.machines.empty())
    machine.emplace(MachineWords{request.machines.back(), request.network, request.node_gpus}, options.transport);
  DeviceChoice choice = choose_devices(input["run"]["devices"], machine ? Options{} : options, request.ranks);
  const int supposed_gpus = machine ? options.parts.value_or(machine->node_gpus() > 0 ? machine->node_gpus() : 8) : 0;
  Problem problem = read_problem(input, request.solvers,
                                 {machine ? supposed_gpus * most_gpu_bytes : choice.free_bytes(), request.ranks,
                                  request.purpose == Purpose::planning});
  choice = suited_to(problem, std::move(choice), input["run"]["devices"], machine ? Options{} : options, request.ranks);
  if (request.is_weak) problem = grown(problem, *options.parts, options);
  const Output output = read_output(input, problem);
  input.refuse_unknown_keys();

  Plan plan = machine ? machine->plan(problem, options, first_local(choice.devices), supposed_gpus)
                      : fit_plan(problem, options, choice);
  if (machine) {
    plan.notes.push_back(fmt::format("this is a plan for {}, with the kernels of this machine's {}", machine->label(),
                                     plan.devices.front()->info().model));
    std::ranges::copy(machine->notes(supposed_gpus), std::back_inserter(plan.notes));
  }
  if (problem.is_estimated) plan.notes.emplace_back("the time step is estimated from samples of the fields");
  Job job{request, input, options, choice, std::move(plan), output, {}};
  job.memory = memory_use(job.plan, request.purpose == Purpose::timing ? 0 : copy_bytes(job.plan, output));
  return job;
}

void print_problem(const Problem& problem, const Devices& devices, const std::string& why_cpu) {
  fmt::print("problem   {}, {}\n", describe(problem), describe_time(problem));
  print_devices(devices, why_cpu);
}

void print_devices(const Devices& devices, const std::string& why_cpu) {
  const int ranks = Ranks::holding(devices).count();
  fmt::print("devices   {}{}{}\n", device_names(devices), ranks > 1 ? fmt::format(" in {} ranks", ranks) : "",
             why_cpu.empty() ? "" : fmt::format(" (not a GPU: {})", why_cpu));
}

void print_summary(const Job& job) {
  const Plan& plan = job.plan;
  print_problem(plan.problem, plan.devices, job.choice.why_cpu);
  fmt::print("schedule  {} ({}), {} executor, fuse {}, overlap {}\n", counted(plan.split.parts(), "part"),
             in_axes(plan.split.counts(), plan.problem.grid.dims),
             executor_names[static_cast<std::size_t>(plan.executor)], plan.fuse, plan.overlap ? "on" : "off");
  print_notes(plan.notes);
}

void print_notes(std::span<const std::string> notes) {
  for (const std::string& note : notes) fmt::print("note      {}\n", note);
  static_cast<void>(std::fflush(stdout));
}

void write_json(const Job& job, const Plan& plan, const nlohmann::ordered_json& result) {
  if (job.request.json.empty()) return;
  nlohmann::ordered_json json{
      {"input", nlohmann::ordered_json::parse(job.input.as_json())},
      {"dt", plan.problem.end ? nlohmann::ordered_json() : nlohmann::ordered_json(plan.problem.dt)},
      {"split", as_list(plan.split.counts(), plan.problem.grid.dims)},
      {"executor", executor_names[static_cast<std::size_t>(plan.executor)]},
      {"fuse", plan.fuse},
      {"overlap", plan.overlap},
      {"notes", plan.notes}};
  json.update(result);
  write_json(job.request, infos_of(plan.devices), json);
}

std::vector<DeviceInfo> infos_of(const Devices& devices) {
  std::vector<DeviceInfo> infos(devices.size());
  std::ranges::transform(devices, infos.begin(), [](const auto& device) { return device->info(); });
  return infos;
}

}  // namespace seam
