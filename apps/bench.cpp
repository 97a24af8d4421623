#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "seam/apps/commands.hpp"
#include "seam/apps/job.hpp"
#include "seam/study/measurement.hpp"
#include "seam/study/one_pass.hpp"

namespace seam {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> names_of(NamedInputs cases) {
  std::vector<std::string> names;
  for (const auto& [name, text] : cases) names.push_back(name);
  return names;
}

Input read_case(const Request& request) {
  for (const auto& [name, text] : request.cases)
    if (name == request.input) return with_flags(request, Input::parse(text, name));
  if (!request.cases.empty() && !std::filesystem::exists(request.input))
    Origin{request.input}.refuse(fmt::format("is no file, and none of {}", fmt::join(names_of(request.cases), ", ")));
  return read_input(request);
}

Job prepare_case(Request request, const std::string& name) {
  request.input = name;
  request.purpose = Purpose::timing;
  Job job = prepare_job(request, read_case(request));
  refuse_without_steps(job.input, job.plan.problem);
  job.refuse_if_too_large();
  return job;
}

Json measure_case(const Job& job) {
  Plan plan = job.plan;
  const Problem& problem = job.plan.problem;
  const std::optional<double> limit = one_pass_limit(plan);
  if (!problem.is_steady && !problem.end) plan.problem.steps = Problem::max_steps;  // however short the input's run is
  Simulation simulation(std::move(plan));
  const StudyPoint point = measure_point(simulation, job.request.effort);
  const double rate = static_cast<double>(problem.grid.cells.product()) / point.seconds_per_step;
  const std::string name = std::filesystem::path(job.request.input).stem();
  fmt::print("{:<20}{:<36}{:>6}{:>6}{:>12.4g}{}\n", name, describe(problem), point.parts, point.fuse, rate / 1e9,
             limit ? fmt::format("{:>16.4g}{:>8.2f}", *limit / 1e9, rate / *limit) : "");
  print_notes(simulation.plan().notes);
  return {{"name", name},
          {"gcells_per_second", rate / 1e9},
          {"one_pass_gcells_per_second", limit ? Json(*limit / 1e9) : Json()},
          {"split", point.split},
          {"fuse", point.fuse},
          {"basis", simulation.plan().basis()},
          {"shared_device", point.shared_device},
          {"input", Json::parse(job.input.as_json())}};
}

}  // namespace

void bench_command(const Request& request) {
  std::vector<Job> jobs;  // all are planned before any runs, so that a mistake costs no time
  for (const std::string& name : request.imports.empty() ? names_of(request.cases) : request.imports)
    jobs.push_back(prepare_case(request, name));
  request.ranks.meet();

  Json cases = Json::array();
  std::string shown;
  for (const Job& job : jobs) {
    if (const std::string names = device_names(job.plan.devices); std::exchange(shown, names) != names) {
      print_devices(job.plan.devices, job.choice.why_cpu);
      fmt::print("{:<20}{:<36}{:>6}{:>6}{:>12}{:>16}{:>8}\n", "case", "problem", "parts", "fuse", "Gcells/s",
                 "one-pass limit", "ratio");
    }
    cases.push_back(measure_case(job));
    cases.back()["device"] = shown;
  }
  write_json(request, infos_of(jobs.front().plan.devices), {{"device", cases.front()["device"]}, {"cases", cases}});
}

}  // namespace seam
