#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "seam/apps/commands.hpp"
#include "seam/apps/job.hpp"
#include "seam/apps/study_files.hpp"
#include "seam/study/prediction.hpp"
#include "seam/study/tables.hpp"

namespace seam {
namespace {

constexpr int most_gpus = 4096;

std::vector<int> read_gpu_counts(const Request& request, const Options& options) {
  std::vector<int> counts = read_counts(request.counts.empty() ? "1,2,4,8" : request.counts, "--gpus");
  if (counts.back() > most_gpus)
    Origin{"--gpus"}.refuse(fmt::format("is {}; predictions go up to {} GPUs", counts.back(), most_gpus));
  if (options.parts && request.counts.empty()) return {*options.parts};
  if (options.parts && *options.parts < counts.back())
    options.parts.origin.refuse(
        fmt::format("has too few parts for {} GPUs; leave it out, and each gets one", counts.back()));
  return counts;
}

}  // namespace

void predict_command(const Request& request) {
  if (request.ranks.are_several()) throw InputError("a prediction needs one process; start it without mpirun or srun");
  Input input = read_input(request);
  if (request.run_keys.at("parts").empty() && request.run_keys.at("split").empty()) forget_split(input);
  const Options options = read_options(input["run"]);
  const std::vector<int> counts = read_gpu_counts(request, options);
  std::vector<Machine> machines;
  for (const std::string& name : request.machines)
    machines.emplace_back(MachineWords{name, request.network, request.node_gpus}, options.transport);

  DeviceChoice choice{{make_cpu_device(0)}, ""};
  const Problem problem = read_problem(input, request.solvers, {counts.back() * most_gpu_bytes, {}, true});
  if (const Entry devices = input["run"]["devices"]; !request.step_seconds)
    choice = suited_to(problem, choose_devices(devices, {}), devices, {}, {});
  const StudyFiles files(request, read_output(input, problem).directory, "predict");
  input.refuse_unknown_keys();
  refuse_without_steps(input, problem);

  const std::shared_ptr<Device> device = choice.devices.front();
  const std::string kernels = request.step_seconds ? fmt::format("GPUs that each take {} for a step of the input",
                                                                 in_time(*request.step_seconds))
                                                   : "devices as fast as " + devices_on_hosts({device});
  fmt::print(
      "problem   {}\nkernels   {}{}\n", describe(problem), kernels,
      choice.why_cpu.empty() ? "" : fmt::format(" (not a GPU: {}; --step-time gives a GPU's speed)", choice.why_cpu));
  Predictor predictor(problem, options, device, request.step_seconds);
  Study study;
  for (const Machine& machine : machines) {
    StudySeries& series = study.emplace_back(predictor.series(machine, counts, request.is_weak));
    series.problem = describe(problem), series.devices = kernels;
    fmt::print("\n{}", text_of(series));
  }
  files.write(study, infos_of({device}), {{"input", nlohmann::ordered_json::parse(input.as_json())}});
}

}  // namespace seam
