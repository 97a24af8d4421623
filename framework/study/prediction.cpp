#include "seam/study/prediction.hpp"

#include "seam/simulation/memory.hpp"
#include "seam/simulation/words.hpp"
#include "seam/study/measurement.hpp"
#include "seam/timing/bottleneck.hpp"

namespace seam {
namespace {

/// The factor on its kernels' time at which the model gives a plan for one device these seconds a step.
double slowness_for(const Plan& plan, double seconds) {
  const auto predicted = [&](double factor) {
    return predict_step(plan.split, plan.work.slowed(factor)).front().total();
  };
  constexpr double least_in_kernels = 0.1;
  return std::max(seconds - predicted(0), least_in_kernels * seconds) / (predicted(1) - predicted(0));
}

/// What the options say of the kernels, and nothing of how parts are linked.
Options for_one_part(const Options& given) {
  Options options;
  options.executor = given.executor, options.shared_bytes = given.shared_bytes;
  options.fuse = given.fuse, options.graphs = given.graphs, options.cell_step_seconds = given.cell_step_seconds;
  return options;
}

Ledger ledger_of(const StepTime& time, double share_of_device) {
  Ledger ledger{{}, time.hidden_link};
  ledger[Cause::compute] = time.compute * share_of_device, ledger[Cause::shared] = time.compute * (1 - share_of_device);
  ledger[Cause::halo] = time.halo, ledger[Cause::link] = time.link, ledger[Cause::imbalance] = time.imbalance;
  return ledger;
}

std::vector<StudyLink> first_links(const Machine& machine, int gpus) {
  constexpr int most_shown = 8;
  std::vector<StudyLink> links;
  for (int from = 0; from < std::min(gpus, most_shown); ++from)
    for (int to = 0; to < std::min(gpus, most_shown); ++to)
      if (const Carrier& link = machine.between(from, to); from != to)
        links.push_back({fmt::format("gpu {}", from), fmt::format("gpu {}", to), link.kind,
                         std::string(name_of(link.transport)), link.speed.bytes_per_second() / 1e9});
  return links;
}

}  // namespace

Predictor::Predictor(Problem problem, Options options, std::shared_ptr<Device> device,
                     std::optional<double> step_seconds)
    : problem_(std::move(problem)), options_(std::move(options)), device_(std::move(device)) {
  if (std::isinf(passes_in_a_step(problem_.step, 1)))
    throw InputError(fmt::format(
        "a step of {} loops until a condition holds, so its passes cannot be counted; measure it with `seam scale`",
        problem_.solver));
  if (!step_seconds) return;
  // The given time includes what one GPU sends to itself.
  options_.executor.reset();
  options_.cell_step_seconds = *step_seconds / static_cast<double>(problem_.grid.cells.product());
  *options_.cell_step_seconds *= slowness_for(make_plan(problem_, for_one_part(options_), {device_}), *step_seconds);
}

StudySeries Predictor::series(const Machine& machine, std::span<const int> gpu_counts, bool is_weak) {
  StudySeries series{machine.label(),
                     "predicted",
                     {},
                     {},
                     is_weak,
                     machine.notes(gpu_counts.back()),
                     {},
                     first_links(machine, gpu_counts.back())};
  for (const int gpus : gpu_counts) series.points.push_back(point(machine, options_, gpus, is_weak));
  for (const StudyPoint& point : series.points)
    if (device_->info().is_gpu() && point.device_bytes > device_->free_bytes())
      series.notes.push_back(fmt::format("with {}, a GPU needs {}, which is more than this one has",
                                         counted(point.parts, "part"), in_bytes(point.device_bytes)));
  Options alone = options_;
  alone.parts.reset(), alone.split.reset(), alone.weights.reset();
  series.set_efficiencies(point(machine, alone, 1, is_weak));
  return series;
}

StudyPoint Predictor::point(const Machine& machine, Options options, int gpus, bool is_weak) {
  const Problem problem = is_weak ? grown(problem_, options.parts.value_or(gpus), options) : problem_;
  const Plan plan = machine.plan(problem, options, device_, gpus);
  const std::vector<StepTime> times =
      predict_step(plan.split, plan.work.slowed(options.cell_step_seconds ? 1 : kernel_slowness(plan)));
  std::vector<Ledger> ledgers;
  for (int device = 0; device < std::ssize(times); ++device) {
    const std::size_t held = plan.parts_on(device).size();
    ledgers.insert(ledgers.end(), held, ledger_of(times[device], 1 / static_cast<double>(held)));
  }

  StudyPoint point = point_for(plan);
  point.ledger = mean_of(ledgers), point.seconds_per_step = point.ledger.total();
  point.bottleneck = name_bottleneck(ledgers);
  return point;
}

// Caches and launches make the speed depend on the size, so the sample is a device's share, as far as that is quick to
// run. It is the same whatever the links, so that the noise in timing it cannot set two machines apart.
double Predictor::kernel_slowness(const Plan& plan) {
  const auto cell_bytes = static_cast<std::int64_t>(2 * problem_.fields.size() * size_of(problem_.precision));
  const auto share = ceil_div<std::int64_t>(plan.problem.grid.cells.product(), std::ssize(plan.devices));
  const std::int64_t quick = device_->info().is_gpu() ? 1 << 27 : 1 << 24;
  const std::int64_t most =
      std::min({share, quick, static_cast<std::int64_t>(device_->free_bytes()) / 2 / cell_bytes + 1});
  Problem sample = problem_;
  Index& cells = sample.grid.cells = plan.problem.grid.cells;
  while (cells.product() > most) cells[longest_axis(cells)] = ceil_div(cells[longest_axis(cells)], 2);

  const auto& kernels = plan.deepest().kernels;
  const int fuse = std::min(plan.fuse, kernels.empty() ? 1 : kernels.front().kernel->repeats);
  const auto [known, is_new] = slowness_.try_emplace({cells.x, cells.y, cells.z, fuse, plan.executor});
  if (!is_new) return known->second;
  Options options = for_one_part(options_);
  options.executor.emplace(plan.executor), options.fuse.emplace(fuse);
  Simulation simulation(make_plan(sample, options, {device_}));
  return known->second = slowness_for(simulation.plan(), measure_point(simulation, {3, 0.1}).seconds_per_step);
}

}  // namespace seam
