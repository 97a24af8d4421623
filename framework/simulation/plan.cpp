#include "seam/simulation/plan.hpp"

#include "seam/grid/cost_model.hpp"
#include "seam/kernels/stages.hpp"
#include "seam/simulation/words.hpp"
#include "seam/topology/roster.hpp"

namespace seam {
namespace {

/// Up to this many cells on a GPU, the tiled kernel is faster than the fused one.
constexpr std::int64_t most_tiled_cells = 2'000'000;

Executor choose_executor(const Plan& plan, const Options& options) {
  const Grid& grid = plan.problem.grid;
  const int gpus = count_gpus(plan.devices);
  const bool is_small = grid.dims == 2 && grid.cells.product() <= most_tiled_cells * gpus;
  const Executor best = gpus == 0 ? Executor::kokkos : is_small ? Executor::tiled : Executor::fused;
  const Executor executor = options.executor.value_or(best);
  if ((executor == Executor::kokkos) != (gpus == 0))
    options.executor.origin.refuse("kokkos runs on the CPU, and the others run on GPUs; change it or run.devices");
  if (executor == Executor::tiled && grid.dims != 2) options.executor.origin.refuse("tiled is for 2D grids; use fused");
  return executor;
}

void list_chains(Plan& plan) {
  plan.written.resize(plan.problem.fields.size());
  for_each_chain(plan.problem.step, plan.problem.steps, [&](const Chain& chain, std::int64_t times) {
    auto known =
        std::find_if(plan.chains.begin(), plan.chains.end(), [&](auto& other) { return other.chain == &chain; });
    ChainPlan& entry = known != plan.chains.end() ? *known : plan.chains.emplace_back();
    entry.chain = &chain;
    entry.most_repeats = std::max(entry.most_repeats, times);
    entry.fields.resize(count_fields(chain.uses));
    for (const Use& use : chain.uses) {
      if (use.role != Role::reduce) entry.fields[use.field] = plan.problem.field_named(use.id.name);
      if (use.role == Role::write) plan.written[entry.fields[use.field]] = true;
    }
  });
}

void load_fused_kernels(Plan& plan, const Options& options) {
  for (ChainPlan& entry : plan.chains) {
    std::string_view why_not = "they need more registers than a thread has";
    const auto load = [&](const FusedKernel& kernel) {
      int blocks = std::numeric_limits<int>::max();
      for (const auto& device : plan.devices) {
        const std::size_t own = device->info().shared_bytes;
        const bool fits = kernel.shared_bytes <= std::min(own, options.shared_bytes.value_or(own));
        if (!fits) why_not = "they need more shared memory than a block may have";
        if (device->info().is_remote) continue;
        device->make_current();
        blocks = std::min(blocks, fits ? kernel.load() : 0);
      }
      blocks = Ranks::holding(plan.devices).least(blocks);
      if (blocks > 0) entry.kernels.push_back({&kernel, blocks});
    };
    if (plan.executor == Executor::tiled) std::for_each(entry.chain->tiled.begin(), entry.chain->tiled.end(), load);
    if (entry.kernels.empty()) std::for_each(entry.chain->fused.begin(), entry.chain->fused.end(), load);
    if (entry.kernels.empty())
      plan.notes.push_back(
          fmt::format("the stages that use {} run unfused: {}", entry.chain->uses.front().id.name, why_not));
  }
}

std::vector<Reach> ghosts_for(const Plan& plan, int fuse) {
  std::vector<Reach> ghosts(plan.problem.fields.size());
  for (const ChainPlan& entry : plan.chains) {
    const PassReach pass = pass_reach(entry.chain->uses, entry.chain->stage_count, entry.depth(fuse));
    for (std::size_t i = 0; i < entry.fields.size(); ++i)
      ghosts[entry.fields[i]] = ghosts[entry.fields[i]] | pass.ghosts[i];
  }
  return ghosts;
}

std::vector<double> weights_for(const Plan& plan, const Options& options, int parts) {
  if (options.shares.empty()) return options.weights.value_or(std::vector<double>{});
  const Devices devices = keep_first(plan.devices, parts);
  const auto count = static_cast<int>(devices.size());
  std::vector<int> held(count);
  for (int part = 0; part < parts; ++part) ++held[device_of(part, parts, count)];
  std::vector<double> weights(parts);
  for (int part = 0; part < parts; ++part) {
    const int device = device_of(part, parts, count);
    weights[part] = options.shares.at(devices[device].get()) / held[device];
  }
  return weights;
}

Workload workload(const Plan& plan, const Options& options, int parts) {
  Workload work;
  work.precision = plan.problem.precision;
  work.ghosts = plan.ghosts;
  work.arrays = 0;
  for (std::size_t field = 0; field < plan.written.size(); ++field) {
    work.arrays += plan.written[field] ? 2 : 1;
    if (!plan.written[field]) work.ghosts[field] = {};
  }
  const ChainPlan& deepest = plan.deepest();
  const std::vector<Sweep> sweeps = plan_pass(*deepest.chain, deepest.depth(plan.fuse), deepest.kernels);
  work.arrays *= static_cast<int>(sweeps.size());
  if (const FusedKernel* kernel = sweeps.front().fused.kernel) work.tile = kernel->tile, work.warm_up = kernel->warm_up;
  work.devices = std::min(parts, static_cast<int>(plan.devices.size()));
  work.rates = plan.devices.front()->info().is_gpu() ? gpu_rates : cpu_rates;
  work.weights = weights_for(plan, options, parts);
  return work;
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

/// Finds the deepest passes, up to `fuse`, for which some split into `parts` is thick enough.
bool try_to_split(Plan& plan, const Options& options, int parts, int fuse) {
  const std::vector<Index> candidates = candidate_counts(plan.problem.grid, options, parts);
  for (plan.fuse = fuse; plan.fuse >= 1; --plan.fuse) {
    plan.ghosts = ghosts_for(plan, plan.fuse);
    const auto split = choose_split(plan.problem.grid, candidates, plan.ghost_width(), workload(plan, options, parts));
    if (!split) continue;
    plan.split = *split;
    return true;
  }
  return false;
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

void choose_split_and_depth(Plan& plan, const Options& options) {
  int best_depth = 1;
  int most_repeats = 1;
  for (const ChainPlan& entry : plan.chains) {
    most_repeats = std::max(most_repeats, entry.depth(Options::max_fuse));
    if (!entry.kernels.empty()) best_depth = std::max(best_depth, entry.depth(entry.kernels.front().kernel->repeats));
  }
  // On a small grid an exchange takes as long as a sweep, so it is worth computing deeper ghosts twice.
  const bool exchanges = options.parts.value_or(std::ssize(plan.devices)) > 1 || plan.problem.grid.periodic != 0;
  if (plan.executor == Executor::tiled && exchanges) best_depth = std::min(3 * best_depth, most_repeats);
  const int wanted = options.fuse.value_or(best_depth);
  const int possible = std::min(wanted, most_repeats);

  // A thread is worth its hand-overs only from this many cells.
  const std::int64_t least_cells = plan.devices.front()->info().is_gpu() ? 1 : 1 << 16;
  const int ranks = Ranks::holding(plan.devices).count();
  const auto useful =
      std::clamp<std::int64_t>(plan.problem.grid.cells.product() / least_cells, ranks, std::ssize(plan.devices));
  for (int parts = options.parts.value_or(useful); !try_to_split(plan, options, parts, possible); --parts)
    if (options.parts || parts == ranks) refuse_split(plan, options);

  if (plan.fuse < wanted)
    plan.notes.push_back(fmt::format("fuse is lowered from {} to {}: {}", wanted, plan.fuse,
                                     plan.fuse < possible ? "deeper ghosts would be wider than a part"
                                                          : "no run of stages repeats more often without a break"));
}

/// Overlap hides the time on a link. Within one memory there is none to hide, and the shell costs extra launches, which
/// on a small grid take longer than the link.
bool gains_from_overlap(const Plan& plan) {
  const auto leaves_memory = [&](const Link& link) {
    return link.transport != TransportKind::direct ||
           plan.devices[link.from]->info().uuid != plan.devices[link.to]->info().uuid;
  };
  return plan.executor != Executor::kokkos && plan.executor != Executor::tiled &&
         std::ranges::any_of(plan.links, leaves_memory);
}

}  // namespace

std::vector<int> Plan::parts_on(int device) const {
  std::vector<int> parts;
  for (int part = 0; part < split.parts(); ++part)
    if (device_of(part) == device) parts.push_back(part);
  return parts;
}

Index Plan::ghost_width() const {
  Index width;
  for (const Reach& reach : ghosts) width = max(width, reach.widest());
  return width;
}

Plan make_plan(Problem problem, const Options& options, Devices devices) {
  Plan plan;
  plan.problem = std::move(problem);
  plan.devices = std::move(devices);
  if (options.parts) plan.devices = keep_first(plan.devices, *options.parts);
  plan.executor = choose_executor(plan, options);
  if (const auto obstacle = obstacle_to(options.transport.value_or(TransportKind::direct), plan.devices);
      !obstacle.empty())
    options.transport.origin.refuse(fmt::format("{}; use copy or staged", obstacle));
  list_chains(plan);
  if (plan.executor == Executor::fused || plan.executor == Executor::tiled) load_fused_kernels(plan, options);
  choose_split_and_depth(plan, options);

  const int parts = plan.split.parts();
  plan.devices = keep_first(plan.devices, parts);
  plan.links =
      group_into_links(plan_halo(plan.split, plan.ghosts, plan.problem.staggered()), parts,
                       static_cast<int>(plan.devices.size()), options.transport.value_or(TransportKind::direct));
  plan.transport.named = options.transport;
  plan.wants_graphs = options.graphs;

  plan.overlap = !plan.links.empty() && options.overlap.value_or(gains_from_overlap(plan));
  return plan;
}

}  // namespace seam
