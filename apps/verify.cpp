#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "seam/apps/commands.hpp"
#include "seam/apps/job.hpp"
#include "seam/simulation/words.hpp"
#include "seam/study/footprint_check.hpp"
#include "seam/study/verification.hpp"
#include "seam/topology/roster.hpp"

namespace seam {
namespace {

using Json = nlohmann::ordered_json;

/// Enough for graphs to run several times.
constexpr std::int64_t most_steps = 140;

/// A coarser grid keeps the input's time step stable.
void coarsen(Input& input) {
  constexpr double most_cells = 1 << 20;
  const Entry entry = input["grid"]["cells"];
  std::vector<double> cells;
  for (const Entry& count : entry.is_list() ? entry.list() : std::vector<Entry>{})
    cells.push_back(static_cast<double>(count.integer(1, 1 << 30)));
  const auto is_large = [&] {
    return std::accumulate(cells.begin(), cells.end(), 1.0, std::multiplies{}) > most_cells;
  };
  if (cells.size() > 3 || !is_large()) return;
  // Halving all axes keeps the cells' shape.
  while (is_large() && std::ranges::all_of(cells, [](double count) { return count >= 64 && std::fmod(count, 2) == 0; }))
    for (double& count : cells) count /= 2;
  while (is_large()) *std::ranges::max_element(cells) = std::ceil(std::ranges::max(cells) * 0.7);
  input.set(fmt::format("grid.cells=[{:.0f}]", fmt::join(cells, ",")), "seam verify");
}

/// On a coarser grid, unless the input's files, layers or shape of cells forbid it.
Job shortest_job(const Request& request) {
  Input input = read_input(request);
  coarsen(input);
  bool is_refused = false;
  try {
    read_problem(input, request.solvers);
  } catch (const InputError&) {
    is_refused = true;
  }
  return prepare_job(request, is_refused ? read_input(request) : input);
}

/// None if the grid is too small for this cut.
std::optional<Plan> try_to_plan(const Problem& problem, const Cut& cut) {
  try {
    Plan plan = make_plan(problem, cut.options, cut.devices);
    plan.transport.keeps_corrupt = true;
    return plan;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Prints a line, and each note the first time that it comes up.
Json run_case(Plan plan, TransportKind transport, const Reference& reference, std::set<std::string>& noted) {
  plan.notes.clear();
  Simulation simulation(std::move(plan));
  const Plan& used = simulation.plan();
  simulation.advance(used.problem.steps);
  const std::string difference = reference.first_difference(simulation);
  const int dims = used.problem.grid.dims;
  const bool has_graphs = simulation.steps_in_graphs() > 0;
  std::vector<std::string> labels;
  for (const auto& device : used.devices) labels.push_back(device->info().label);
  fmt::print("{:<10}{:<9}{:<6}{:<9}{:<8}{}\n", name_of(transport), in_axes(used.split.counts(), dims), used.fuse,
             used.overlap ? "on" : "off", has_graphs ? "on" : "off", difference.empty() ? "same" : difference);
  for (const std::string& note : used.notes)
    if (!note.starts_with("graphs") && noted.insert(note).second) fmt::print("  note: {}\n", note);
  static_cast<void>(std::fflush(stdout));
  return {{"transport", name_of(transport)},
          {"split", as_list(used.split.counts(), dims)},
          {"fuse", used.fuse},
          {"overlap", used.overlap},
          {"graphs", has_graphs},
          {"devices", labels},
          {"notes", used.notes},
          {"difference", difference.empty() ? Json() : Json(difference)}};
}

}  // namespace

void verify_command(const Request& request) {
  constexpr int most_cpu_threads = 4;
  const Job job = shortest_job(request);
  const Input& input = job.input;
  job.refuse_if_too_large();
  Problem problem = job.plan.problem;
  problem.steps = std::min(problem.steps, most_steps);
  Devices devices = job.choice.devices;
  if (!job.choice.why_cpu.empty() && !job.options.parts)
    devices = keep_first(devices, std::max(most_cpu_threads, request.ranks.count()));
  print_problem(problem, devices, job.choice.why_cpu);
  // First, since a stray read or write could crash a real run.
  if (const std::string broken = first_broken_promise(problem, *first_local(devices)); !broken.empty()) {
    write_json(
        request, infos_of(devices),
        {{"input", Json::parse(input.as_json())}, {"passed", false}, {"kernel", broken}, {"cases", Json::array()}});
    throw std::runtime_error(broken);
  }
  fmt::print("\ntransport split    fuse  overlap  graphs  against one part, a stage at a time\n");

  const Reference reference(problem, devices);
  Json cases = Json::array();
  std::vector<std::string> differences;
  std::set<std::string> noted;
  for (const Cut& cut : cuts_to_verify(problem.grid, job.options, devices))
    if (auto plan = try_to_plan(problem, cut)) {
      cases.push_back(run_case(std::move(*plan), *cut.options.transport, reference, noted));
      if (!cases.back()["difference"].is_null()) differences.push_back(cases.back()["difference"]);
    }
  if (cases.empty()) input["grid"]["cells"].refuse("the grid is too small to be cut for these devices; use more cells");

  write_json(request, infos_of(devices),
             {{"input", Json::parse(input.as_json())},
              {"steps", problem.steps},
              {"passed", differences.empty()},
              {"cases", cases}});
  if (!differences.empty())
    throw std::runtime_error(fmt::format("{} of {} differ; in the first, {}", differences.size(),
                                         counted(std::ssize(cases), "case"), differences.front()));
  fmt::print("\nAll {} give the same bits.\n", counted(std::ssize(cases), "case"));
}

}  // namespace seam
