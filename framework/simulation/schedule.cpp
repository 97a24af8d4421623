#include "seam/simulation/schedule.hpp"

#include <set>

#include "seam/simulation/words.hpp"
#include "seam/simulation/workload.hpp"
#include "seam/topology/roster.hpp"

namespace seam {
namespace {

std::vector<Reach> ghosts_for(const Plan& plan, int fuse) {
  std::vector<Reach> ghosts(plan.problem.fields.size());
  for (const ChainPlan& entry : plan.chains) {
    const PassReach pass = pass_reach(entry.chain->uses, entry.chain->stage_count, entry.depth(fuse));
    for (std::size_t i = 0; i < entry.fields.size(); ++i)
      ghosts[entry.fields[i]] = ghosts[entry.fields[i]] | pass.ghosts[i];
  }
  return ghosts;
}

std::vector<Index> candidate_counts(const Grid& grid, const Options& options, int parts) {
  if (!options.split) return possible_counts(grid, parts);
  if (std::ssize(*options.split) < grid.dims || options.split->size() > 3)
    options.split.origin.refuse(fmt::format("give {} counts, one for each axis of the grid", grid.dims));
  Index counts{1, 1, 1};
  for (int axis = 0; axis < std::ssize(*options.split); ++axis) {
    counts[axis] = (*options.split)[axis];
    if (counts[axis] > grid.cells[axis])
      options.split.origin.refuse(fmt::format("cannot cut {} along {} into {} parts; use fewer",
                                              counted(grid.cells[axis], "cell"), axis_name(axis), counts[axis]));
  }
  return {counts};
}

/// Overlap hides the time on a link. Within one memory there is none to hide, and CPU threads have no core to spare.
bool may_gain_from_overlap(const Plan& plan, const Options& options) {
  const bool is_direct = options.transport.value_or(TransportKind::direct) == TransportKind::direct;
  const int gpus = count_gpus(plan.devices);
  return options.link || options.is_supposed || gpus > 1 || (gpus == 1 && !is_direct);
}

struct Schedule {
  SplitChoice choice;
  int fuse;
  Workload work;
};

/// None if no split into `parts` is thick enough for that depth.
std::optional<Schedule> best_at_depth(Plan& plan, const Options& options, int parts, int fuse) {
  plan.fuse = fuse, plan.ghosts = ghosts_for(plan, fuse);
  const std::vector<Index> candidates = candidate_counts(plan.problem.grid, options, parts);
  Workload work = workload_of(plan, options, parts);
  std::optional<Schedule> best;
  for (const bool overlap : {false, true}) {
    if (options.overlap ? overlap != *options.overlap : overlap && !may_gain_from_overlap(plan, options)) continue;
    work.overlap = overlap;
    const auto choice = choose_split(plan.problem.grid, candidates, work);
    if (choice && (!best || choice->step_seconds < best->choice.step_seconds)) best = {*choice, fuse, work};
  }
  return best;
}

/// Deeper passes exchange less often, compute more cells twice, and take more memory, so they must gain clearly.
Schedule deepened(Schedule best, Plan& plan, const Options& options, int deepest) {
  constexpr double clearly = 0.97;
  const int sweep = best.fuse;
  double before = best.choice.step_seconds;
  for (int sweeps = 2; sweeps * sweep <= deepest; sweeps += std::max(1, sweeps / 3)) {
    const auto deeper = best_at_depth(plan, options, best.choice.split.parts(), sweeps * sweep);
    if (!deeper || clearly * deeper->choice.step_seconds >= before) break;
    before = std::min(before, deeper->choice.step_seconds);
    if (before < clearly * best.choice.step_seconds) best = *deeper;
  }
  return best;
}

/// A shallower kernel has a thinner rim and warms up sooner, which small parts and narrow grids gain by.
Schedule shallowed(Schedule best, Plan& plan, const Options& options) {
  std::set<int, std::greater<>> depths;
  for (const LoadedKernel& loaded : plan.deepest().kernels) depths.insert(loaded.kernel->repeats);
  for (auto depth = depths.upper_bound(best.fuse); depth != depths.end(); ++depth) {
    const auto shallower = best_at_depth(plan, options, best.choice.split.parts(), *depth);
    if (!shallower || shallower->choice.step_seconds >= best.choice.step_seconds) break;
    best = *shallower;
  }
  return best;
}

[[noreturn]] void refuse_split(const Plan& plan, const Options& options) {
  const Grid& grid = plan.problem.grid;
  const int parts = options.parts.value_or(Ranks::holding(plan.devices).count());
  const Origin& origin = options.split ? options.split.origin : options.parts.origin;
  const std::vector<Index> candidates = candidate_counts(grid, options, parts);
  if (candidates.empty())
    origin.refuse(
        fmt::format("{} cells cannot be cut into {} boxes; use fewer parts", in_axes(grid.cells, grid.dims), parts));
  const Split split(grid, candidates.front(), options.weights.value_or(std::vector<double>{}));
  const int axis = split.too_thin_for(plan.ghost_width()).value_or(0);
  origin.refuse(fmt::format("cut {}, a part has {} along {}, and one step needs {}; use fewer parts or more cells",
                            in_axes(split.counts(), grid.dims), counted(split.thinnest(axis), "cell"), axis_name(axis),
                            plan.ghost_width()[axis]));
}

/// The deepest passes, up to `fuse`, for which some split is thick enough.
Schedule first_that_fits(Plan& plan, const Options& options, int fuse) {
  // A thread is worth its hand-overs only from this many cells.
  const std::int64_t least_cells = plan.devices.front()->info().is_gpu() ? 1 : 1 << 16;
  const int ranks = Ranks::holding(plan.devices).count();
  const auto useful =
      std::clamp<std::int64_t>(plan.problem.grid.cells.product() / least_cells, ranks, std::ssize(plan.devices));
  for (int parts = options.parts.value_or(useful);; --parts) {
    for (int depth = fuse; depth >= 1; --depth)
      if (auto schedule = best_at_depth(plan, options, parts, depth)) return *schedule;
    if (options.parts || parts == ranks) refuse_split(plan, options);
  }
}

}  // namespace

void choose_schedule(Plan& plan, const Options& options) {
  int best_depth = 1;
  int most_repeats = 1;
  for (const ChainPlan& entry : plan.chains) {
    most_repeats = std::max(most_repeats, entry.depth(Options::max_fuse));
    if (!entry.kernels.empty()) best_depth = std::max(best_depth, entry.depth(entry.kernels.front().kernel->repeats));
  }
  const int wanted = options.fuse.value_or(best_depth);
  const int possible = std::min(wanted, most_repeats);
  Schedule schedule = first_that_fits(plan, options, possible);
  const int fitting = schedule.fuse;
  if (!options.fuse) schedule = shallowed(schedule, plan, options);
  if (!options.fuse && schedule.fuse == wanted) schedule = deepened(schedule, plan, options, most_repeats);

  plan.split = schedule.choice.split;
  plan.fuse = schedule.fuse, plan.ghosts = ghosts_for(plan, plan.fuse);
  plan.overlap = schedule.work.overlap;
  plan.work = std::move(schedule.work);
  if (plan.fuse < wanted && plan.fuse == fitting)
    plan.notes.push_back(fmt::format("fuse is lowered from {} to {}: {}", wanted, plan.fuse,
                                     plan.fuse < possible ? "deeper ghosts would be wider than a part"
                                                          : "no run of stages repeats more often without a break"));
}

}  // namespace seam
