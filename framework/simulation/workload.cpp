#include "seam/simulation/workload.hpp"

#include <set>

#include "seam/simulation/wavefront.hpp"
#include "seam/topology/roster.hpp"
#include "seam/topology/wiring.hpp"

namespace seam {
namespace {

/// Calls `visit(chain, repeats, count)` for the passes of one step, of which a deep pass is a fraction.
template <class Visit>
void for_each_pass_of_a_step(const Plan& plan, Visit&& visit) {
  for_each_pass(plan.problem.step, plan.fuse, plan.fuse, 1, [&](const Chain& chain, int repeats, double count) {
    visit(*std::ranges::find(plan.chains, &chain, &ChainPlan::chain), repeats, count / plan.fuse);
  });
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

/// A chain's fastest kernel is taken to be bound by memory, and to read all that the chain does, but for what lies in
/// layers.
SweepWork sweep_work(const Plan& plan, const ChainPlan& chain, const Sweep& sweep, const DeviceRates& rates) {
  constexpr double slowness_of_tiles = 3;  // whose stages all pass through shared memory
  constexpr double least_share = 0.7;      // of the fastest kernel's sweep: a shallower one moves as much data
  const auto is_everywhere = [&](int slot) { return plan.problem.fields[chain.fields[slot]].region == everywhere; };
  std::set<int> read;
  for (const Use& use : chain.chain->uses)
    if (use.role == Role::read) read.insert(use.slot);
  const std::size_t arrays =
      std::ranges::count_if(read, is_everywhere) + std::ranges::count_if(sweep.writes, is_everywhere);
  const auto bytes = static_cast<double>(std::max<std::size_t>(arrays, 1) * size_of(plan.problem.precision));
  SweepWork work{sweep.margin, bytes / rates.memory};
  if (const FusedKernel* kernel = sweep.fused.kernel) {
    work.tile = kernel->tile, work.warm_up = kernel->warm_up;
    work.cell_seconds *= std::max(least_share, kernel->cost / chain.kernels.front().kernel->cost);
    work.resident = sweep.fused.blocks_per_multiprocessor * plan.devices.front()->info().multiprocessors;
    if (kernel->tile.useful[plan.problem.grid.dims - 1] > 1) work.cell_seconds *= slowness_of_tiles;
  }
  return work;
}

Carrier carrier_between(const DeviceInfo& from, const DeviceInfo& to, const Options& options) {
  if (options.link) return {"", options.transport.value_or(TransportKind::direct), options.link->speed};
  if (options.carrier) return options.carrier(from, to);
  const Wire wire = guess_wire(from, to);
  return nominal_carrier(wire.kind, wire.gbps, options.transport);
}

}  // namespace

Workload workload_of(const Plan& plan, const Options& options, int parts) {
  const Devices devices = keep_first(plan.devices, parts);
  Workload work;
  work.precision = plan.problem.precision;
  work.ghost_width = plan.ghost_width();
  work.devices = static_cast<int>(devices.size());
  work.rates = devices.front()->info().is_gpu() || options.cell_step_seconds ? gpu_rates : cpu_rates;
  work.sweep_launch = options.cell_step_seconds ? 0 : work.rates.launch;
  work.carries_own = options.transport.has_value();
  work.weights = weights_for(plan, options, parts);
  work.path = [devices, options](int from, int to, bool overlap) -> std::optional<Path> {
    const bool is_inner = from == to && options.transport.value_or(TransportKind::direct) == TransportKind::direct;
    if (is_inner && !options.link && !(options.is_supposed && options.transport)) return std::nullopt;
    const Carrier carrier = carrier_between(devices[from]->info(), devices[to]->info(), options);
    Path path =
        path_for(from == to ? carrier.transport : carrier.transport_for(options.transport, overlap), carrier.speed);
    path.can_hide = path.can_hide || options.link;
    return path;
  };

  double cell_step_seconds = 0;
  for_each_pass_of_a_step(plan, [&](const ChainPlan& chain, int repeats, double count) {
    PassWork& pass = work.passes.emplace_back(PassWork{count, {}, std::vector<Reach>(plan.ghosts.size())});
    const std::vector<Sweep> sweeps = plan_pass(*chain.chain, repeats, chain.kernels);
    const std::int64_t cells = plan.problem.grid.cells.product() / parts;
    const bool is_blocked = Wavefront::suits(plan, *chain.chain) && !options.cell_step_seconds;
    const double share = is_blocked ? Wavefront::time_share(plan, chain, static_cast<int>(sweeps.size()), cells) : 1;
    for (const Sweep& sweep : sweeps) {
      pass.sweeps.emplace_back(sweep_work(plan, chain, sweep, work.rates)).cell_seconds *= share;
      cell_step_seconds += count * pass.sweeps.back().cell_seconds;
      for (const int field : sweep.writes) pass.ghosts[chain.fields[field]] = plan.ghosts[chain.fields[field]];
    }
  });
  return work.slowed(options.cell_step_seconds ? *options.cell_step_seconds / cell_step_seconds : 1);
}

double share_computed_twice(const Plan& plan, int part) {
  const Grid& grid = plan.problem.grid;
  const Box own = plan.split.box(part);
  double all = 0;
  double twice = 0;
  for_each_pass_of_a_step(plan, [&](const ChainPlan& chain, int repeats, double count) {
    for (const Reach& margin : pass_reach(chain.chain->uses, chain.chain->stage_count, repeats).margins) {
      const std::int64_t cells = grid.cut_at_walls(margin.around(own), grid.points()).volume();
      all += count * static_cast<double>(cells), twice += count * static_cast<double>(cells - own.volume());
    }
  });
  return twice / all;
}

}  // namespace seam
