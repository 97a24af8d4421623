#include "seam/apps/job.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "seam/device/host.hpp"
#include "seam/io/files.hpp"
#include "seam/simulation/words.hpp"

namespace seam {
namespace {

Output read_output(const Input& input, const Problem& problem) {
  const Entry table = input["output"];
  table.allow_only({"directory", "every", "fields"});
  Output output;
  output.directory =
      table["directory"] ? table["directory"].text() : ("out" / std::filesystem::path(input.name()).stem()).string();
  if (output.directory.empty()) table["directory"].refuse("name a folder, or \".\"");
  if (table["every"]) output.every = table["every"].integer(0, 1'000'000'000'000);

  std::vector<std::string_view> names;
  for (const FieldSetting& field : problem.fields) {
    if (field.is_state && !table["fields"]) output.fields.push_back(static_cast<int>(names.size()));
    names.emplace_back(field.name);
  }
  for (const Entry& name : table["fields"] ? table["fields"].list() : std::vector<Entry>{})
    if (const auto field = static_cast<int>(name.choice(names));
        std::count(output.fields.begin(), output.fields.end(), field) == 0)
      output.fields.push_back(field);
  return output;
}

/// Before the run, so that its result is not lost to a typing mistake.
void check_json_path(const Request& request) {
  namespace fs = std::filesystem;
  const fs::path file = fs::weakly_canonical(fs::absolute(request.json));
  const Origin origin{"--json " + request.json};
  if (fs::is_directory(file)) origin.refuse("is a folder; name a file");
  if (file == fs::weakly_canonical(fs::absolute(request.input))) origin.refuse("is the input; name another file");
  fs::path nearest = file;
  while (!fs::exists(nearest)) nearest = nearest.parent_path();
  if ((nearest != file && !fs::is_directory(nearest)) || access(nearest.c_str(), W_OK) != 0)
    origin.refuse(fmt::format("cannot write to {}; name another file", nearest.string()));
}

std::string device_names(const Devices& devices) {
  std::map<std::string, int> counts;
  for (const auto& device : devices) ++counts[device->info().model];
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const auto& [model, count] : counts) names.push_back(fmt::format("{} x {}", count, model));
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

Job prepare_job(const Request& request, std::span<const Solver> solvers) {
  Input input = Input::read(request.input);
  for (const std::string& assignment : request.assignments) input.set(assignment);
  // Either flag replaces both keys of the file, so that they cannot disagree.
  if (!request.run_keys.at("parts").empty() || !request.run_keys.at("split").empty())
    for (const std::string key : {"parts", "split"})
      if (input["run"][key]) input.set("run." + key + "=auto");
  for (const auto& [key, value] : request.run_keys)
    if (!value.empty()) input.set(fmt::format("run.{}={}", key, value), "--" + key);
  if (!request.output.empty()) input.set_text("output.directory", request.output, "--output");
  if (!request.json.empty()) check_json_path(request);

  const Options options = read_options(input["run"]);
  const DeviceChoice choice = choose_devices(input["run"]["devices"], options);
  Problem problem = read_problem(input, solvers, choice.free_bytes());
  const Output output = read_output(input, problem);
  input.refuse_unknown_keys();

  std::size_t snapshot_bytes = 0;
  for (const int field : output.fields)
    snapshot_bytes += problem.grid.points(problem.fields[field].staggered).volume() * size_of(problem.precision);
  Job job{request, input, make_plan(std::move(problem), options, choice.devices), output, {}, choice.why_cpu};
  job.memory = memory_use(job.plan, snapshot_bytes);
  return job;
}

void print_summary(const Job& job) {
  const Plan& plan = job.plan;
  const Problem& problem = plan.problem;
  const int dims = problem.grid.dims;
  fmt::print("problem   {}, {} cells, {}, {} of {:.6g}\n", problem.solver, in_axes(problem.grid.cells, dims),
             name_of(problem.precision), counted(problem.steps, "step"), problem.dt);
  fmt::print("devices   {}{}\n", device_names(plan.devices),
             job.why_cpu.empty() ? "" : fmt::format(" (not a GPU: {})", job.why_cpu));
  fmt::print("schedule  {} ({}), {} executor, fuse {}, overlap {}\n", counted(plan.split.parts(), "part"),
             in_axes(plan.split.counts(), dims), executor_names[static_cast<std::size_t>(plan.executor)], plan.fuse,
             plan.overlap ? "on" : "off");
  for (const std::string& note : plan.notes) fmt::print("note      {}\n", note);
  static_cast<void>(std::fflush(stdout));
}

void write_json(const Job& job, const nlohmann::ordered_json& result) {
  if (job.request.json.empty()) return;
  const Plan& plan = job.plan;
  auto cards = nlohmann::ordered_json::array();
  for (const auto& device : plan.devices)
    if (const DeviceInfo& info = device->info(); info.is_gpu())
      cards.push_back(
          {{"device", info.label}, {"name", info.model}, {"pci_address", info.pci_address}, {"uuid", info.uuid}});
  nlohmann::ordered_json json{{"version", SEAM_VERSION},
                              {"machine", {{"host", host_name()}, {"cards", cards}}},
                              {"input", nlohmann::ordered_json::parse(job.input.as_json())},
                              {"dt", plan.problem.dt},
                              {"split", as_list(plan.split.counts(), plan.problem.grid.dims)},
                              {"executor", executor_names[static_cast<std::size_t>(plan.executor)]},
                              {"fuse", plan.fuse},
                              {"overlap", plan.overlap},
                              {"notes", plan.notes}};
  json.update(result);
  try {
    std::filesystem::create_directories(std::filesystem::absolute(job.request.json).parent_path());
    write_text(job.request.json, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", job.request.json, error.code().message()));
  }
}

std::vector<int> as_list(Index index, int dims) {
  std::vector<int> list{index.x, index.y, index.z};
  list.resize(dims);
  return list;
}

}  // namespace seam
