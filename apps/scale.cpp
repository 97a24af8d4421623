#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "seam/apps/commands.hpp"
#include "seam/apps/job.hpp"
#include "seam/apps/study_files.hpp"
#include "seam/simulation/words.hpp"
#include "seam/study/measurement.hpp"
#include "seam/study/tables.hpp"
#include "seam/topology/roster.hpp"
#include "seam/topology/wiring.hpp"

namespace seam {
namespace {

/// What sets one series apart.
struct Variation {
  std::vector<std::string> words;
  std::map<std::string, std::string> run_keys;
  int most_parts = Options::max_parts;
};

/// One for each way to take a value of each flag.
std::vector<Variation> vary(std::vector<Variation> variations, const Request& request) {
  for (const auto& [key, values] : request.varied_keys)
    for (const Variation& known : values.empty() ? std::vector<Variation>{} : std::exchange(variations, {}))
      for (const std::string& value : values) {
        Variation& variation = variations.emplace_back(known);
        variation.run_keys.try_emplace(key, value);  // a set of GPUs narrows `--devices gpu`
        if (key == "devices" && values.size() > 1) variation.words.push_back("devices " + value);
        if (key != "devices") variation.words.push_back(value == "none" ? "real links" : value);
      }
  return variations;
}

/// On a machine with both, GPUs that all have NVLink, GPUs that all have PCIe, and then all GPUs, if more are wanted.
std::vector<Variation> by_kind_of_link(const Devices& devices, int most_parts) {
  const Wiring wiring(devices);
  std::vector<Variation> variations;
  for (const std::string kind : {"nvlink", "pcie"}) {
    std::vector<int> numbers;
    for (const auto& device : wiring.largest_set(devices, kind)) numbers.push_back(device->info().number);
    if (numbers.size() < 2) return {{}};
    const std::string list = fmt::format("{}", fmt::join(numbers, ","));
    variations.push_back(
        {{fmt::format("{}, devices {}", kind, list)}, {{"devices", list}}, static_cast<int>(numbers.size())});
  }
  if (most_parts > std::max(variations[0].most_parts, variations[1].most_parts))
    variations.push_back({{"all GPUs"}, {}});
  return variations;
}

/// Doubles up to the number of devices, or to two.
std::vector<int> default_counts(int devices, int ranks) {
  std::vector<int> counts;
  for (int count = ranks; count < std::max(devices, 2); count *= 2) counts.push_back(count);
  counts.push_back(std::max(devices, 2));
  return counts;
}

struct SeriesJobs {
  std::string label;
  std::vector<Job> jobs;
};

/// All are planned before any runs, so that a mistake costs no time.
std::vector<SeriesJobs> plan_series(const Request& request, const std::vector<Variation>& variations,
                                    std::span<const int> counts) {
  std::vector<SeriesJobs> all;
  for (const Variation& variation : variations) {
    SeriesJobs series{fmt::format("{}", fmt::join(variation.words, ", ")), {}};
    Request own = request;
    own.purpose = Purpose::timing;
    for (const auto& [key, value] : variation.run_keys) own.run_keys[key] = value;
    for (const int count : counts) {
      own.run_keys["parts"] = std::to_string(count);
      if (count <= variation.most_parts) series.jobs.push_back(prepare_job(own, read_input(own)));
    }
    if (!series.jobs.empty()) all.push_back(std::move(series));
  }
  return all;
}

/// Why the job cannot run, in all ranks; empty if it can.
std::string lack_of_memory(const Job& job) {
  std::string reason;
  try {
    job.refuse_if_too_large();
  } catch (const InputError& error) {
    reason = error.what();
  }
  return std::ranges::max(job.request.ranks.gather_text(reason));
}

StudySeries measure_series(const SeriesJobs& planned, const Request& request) {
  StudySeries series;
  series.basis = "measured", series.is_weak = request.is_weak;
  const auto note = [&](const std::string& text) {
    if (std::ranges::count(series.notes, text) == 0) series.notes.push_back(text);
  };
  for (const Job& job : planned.jobs) {
    if (const std::string reason = lack_of_memory(job); !reason.empty()) {
      if (series.points.empty() && &job == &planned.jobs.back()) throw InputError(reason);
      note(fmt::format("the point with {} is left out: {}", counted(job.plan.split.parts(), "part"), reason));
      continue;
    }
    Simulation simulation(job.plan);
    const Plan& plan = simulation.plan();
    series.points.push_back(measure_point(simulation, request.effort));
    series.links = links_used(simulation);
    series.devices = devices_on_hosts(plan.devices);
    series.label = planned.label.empty() ? device_names(plan.devices) : planned.label;
    if (!plan.emulated_link.empty()) series.basis = plan.basis();
    if (plan.split.parts() > 1 || planned.jobs.size() == 1) std::ranges::for_each(plan.notes, note);
    std::ranges::for_each(doubts_about_emulation(simulation), note);
  }
  series.set_efficiencies(StudyPoint(series.points.front()));
  return series;
}

}  // namespace

void scale_command(const Request& request) {
  Request first = request;
  for (const auto& [key, values] : request.varied_keys)
    if (!values.empty()) first.run_keys[key] = values.front();
  Input input = read_input(first);
  if (request.run_keys.at("split").empty()) forget_split(input);
  const Options options = read_options(input["run"]);
  const DeviceChoice choice = choose_devices(input["run"]["devices"], options, request.ranks);
  const std::vector<int> counts = !request.counts.empty() ? read_counts(request.counts, "--parts")
                                  : options.split
                                      ? std::vector{*options.parts}
                                      : default_counts(static_cast<int>(choice.devices.size()), request.ranks.count());
  const bool compares_links =
      !choice.is_listed && request.varied_keys.at("devices").size() < 2 && !request.ranks.are_several();
  const std::vector<Variation> kinds =
      compares_links ? by_kind_of_link(choice.devices, counts.back()) : std::vector<Variation>(1);
  const std::vector<SeriesJobs> planned = plan_series(request, vary(kinds, request), counts);

  const Problem problem = read_problem(input, request.solvers, {.is_only_planned = true});
  refuse_without_steps(input, problem);
  const DeviceChoice suited = suited_to(problem, choice, input["run"]["devices"], options, request.ranks);
  const StudyFiles files(request, planned.front().jobs.front().output.directory, "scale");
  fmt::print("problem   {}{}\n", describe(problem), request.is_weak ? ", for each part" : "");
  print_devices(suited.devices, suited.why_cpu);
  Study study;
  std::vector<DeviceInfo> used;
  for (const SeriesJobs& series : planned) {
    static_cast<void>(std::fflush(stdout));
    study.push_back(measure_series(series, request));
    study.back().problem = describe(problem);
    fmt::print("\n{}", text_of(study.back()));
    std::ranges::copy(infos_of(series.jobs.back().plan.devices), std::back_inserter(used));
  }
  files.write(study, used, {{"input", nlohmann::ordered_json::parse(input.as_json())}});
}

}  // namespace seam
