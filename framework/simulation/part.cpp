#include "seam/simulation/part.hpp"

#include "seam/grid/cost_model.hpp"
#include "seam/io/host_field.hpp"
#include "seam/simulation/wavefront.hpp"
#include "seam/topology/roster.hpp"

namespace seam {

namespace {

/// For each index of `held` along its axis.
HostArray evaluated(const ProfileSetting& profile, const Problem& problem, const Box& held) {
  const int axis = profile.axis;
  HostArray values(Box{{}, {1, 1, 1}}.with(axis, held.low[axis], held.high[axis]), problem.precision);
  const Sampling sampling{problem.grid, all_axes};
  with_real(problem.precision, [&]<class Real>(Real /*zero*/) {
    for_each(values.array.layout.box, [&](Index point) {
      values.array.at<Real>(point) =
          static_cast<Real>(profile.value(problem.grid, sampling.nearest(axis, point[axis])));
    });
  });
  return values;
}

}  // namespace

Part::Part(const Plan& plan, int index, const ScalarStore& scalars, Queue& queue)
    : plan_(plan),
      index_(index),
      device_(*plan.devices[plan.device_of(index)]),
      kernels_(device_.kernels()),
      scalars_(scalars),
      parts_on_gpu_(ceil_div(plan.split.parts(), std::max(1, count_gpus(plan.devices)))),
      arrays_(plan.doubled.size()),
      walls_(plan, index) {
  const Problem& problem = plan.problem;
  frame_.grid = problem.grid, frame_.core = problem.grid.core(), frame_.layout = plan.layout(index);
  for (int axis = 0; axis < 3; ++axis) frame_.folds[axis] = plan.fold(index, axis);
  frame_.dt = problem.dt, frame_.stop = scalars.stop();
  place_points(queue);

  for (int field = 0; field < std::ssize(arrays_); ++field)
    for (int copy = 0; copy < (plan.doubled[field] ? 2 : 1); ++copy)
      arrays_[field].push_back(device_.allocate(plan.array_bytes(index, field)));
  for (const auto& [name, profile] : problem.profiles) {
    const HostArray values = evaluated(profile, problem, frame_.layout.box);
    profiles_[name] =
        copy_to(device_, queue, {values.array.data, values.array.layout.box.volume() * size_of(problem.precision)});
  }
}

void Part::place_points(Queue& queue) { frame_.points = points_.emplace(plan_, index_, queue).table(); }

void Part::poison(Queue& queue, int field) const {
  for (const Buffer& array : arrays_[field])
    queue.run([&kernels = kernels_, memory = array.get(), bytes = plan_.array_bytes(index_, field)](Stream stream) {
      kernels.set_bytes(memory, 0xFF, bytes, stream);
    });
}

Array Part::array(int field, Index point) const {
  const int region = plan_.problem.fields[field].region;
  return {arrays_[field].front().get(),
          region == everywhere ? frame_.layout : frame_.folds[region].around(region, point), plan_.problem.precision};
}

std::vector<Box> Part::owned(int field) const {
  return plan_.problem.pieces_of(field, plan_.split.box(index_, plan_.problem.fields[field].staggered));
}

Box Part::target(const Reach& margin) const {
  const Grid& grid = plan_.problem.grid;
  return grid.cut_at_walls(margin.around(plan_.box(index_)), grid.points(plan_.problem.staggered()));
}

template <class Visit>
void Part::for_each_wall_fill(const ChainPlan& chain, const Sweep& sweep, Moment moment, Visit&& visit) const {
  for (const Use& use : chain.chain->uses) {
    if (use.stage != sweep.stage || !use.is_walled) continue;
    const Box read = target(sweep.margin).grown(use.footprint.below, use.footprint.above);
    for (const WallFill& fill : wall_fills(chain.fields[use.slot], read, moment.step_of(sweep.first_repeat)))
      visit(fill, use.footprint);
  }
}

std::vector<WallFill> Part::wall_fills(int field, const Box& within, std::int64_t step) const {
  WallFill fill{array(field), {}, plan_.problem.grid, plan_.problem.fields[field].staggered, walls_.of(field, step)};
  std::vector<WallFill> fills;
  for (const Box& box : difference(within, fill.unhidden(within))) fill.box = box, fills.push_back(fill);
  return fills;
}

void Part::run(Queue& queue, const WallFill& fill) const {
  queue.run([&kernels = kernels_, fill](Stream stream) { kernels.fill_walls(fill, stream); });
}

void Part::fill_walls(Queue& queue, const ChainPlan& chain, const Sweep& sweep, Moment moment) const {
  for_each_wall_fill(chain, sweep, moment, [&](const WallFill& fill, const Footprint& /*reads*/) { run(queue, fill); });
}

void Part::pin_walls(Queue& queue, int field, std::int64_t step) {
  const Axes staggered = plan_.problem.fields[field].staggered;
  if (staggered == centres || plan_.problem.fields[field].region != everywhere) return;
  walls_.prepare(queue, step, 1);
  for (const WallFill& fill : wall_fills(field, plan_.split.box(index_, staggered), step)) run(queue, fill);
}

Launch Part::describe(const ChainPlan& chain, const Sweep& sweep, Moment moment, const Box& box) {
  Launch launch{frame_, {}, {}, &stream_state_};
  Frame& frame = launch.frame;
  frame.box = box, frame.counted = plan_.split.box(index_) & box;
  frame.step = moment.step_of(sweep.first_repeat), frame.repeats = sweep.repeats;
  frame.steps_per_repeat = moment.steps_per_repeat, frame.steps_later = moment.steps_later;
  for (const int field : chain.fields)
    launch.fields.push_back(
        {arrays_[field].front().get(), arrays_[field].back().get(), field, walls_.of(field, frame.step)});
  for (const Use& use : chain.chain->uses) {
    if (use.is_of_field()) continue;
    void*& extra = launch.extras.emplace_back();
    if (use.id.kind == Kind::profile) extra = profiles_.at(use.id.name).get();
    if (use.id.kind >= Kind::scalar) extra = scalars_.cell(use.id.name);
  }
  return launch;
}

Work Part::launch(const ChainPlan& chain, const Sweep& sweep, Moment moment, const Box& box) {
  Launch launch = describe(chain, sweep, moment, box);
  if (const FusedKernel* kernel = sweep.fused.kernel) {
    const int dims = plan_.problem.grid.dims;
    // The GPU's other parts run beside this one, and fill its gaps.
    const Box covered = kernel->tile.to_cover(box, plan_.problem.grid, plan_.problem.staggered());
    const std::int64_t tiles =
        ceil_div(covered.size(), kernel->tile.useful).with(dims - 1, 1).product() * parts_on_gpu_;
    const int resident = sweep.fused.blocks_per_multiprocessor * device_.info().multiprocessors;
    const int planes = planes_per_block(tiles, box.size()[dims - 1], kernel->warm_up, resident, dims);
    return [kernel, planes, launch = std::move(launch)](Stream stream) { kernel->launch(launch, planes, stream); };
  }
  const auto& kernels = device_.info().is_gpu() ? chain.chain->plain : chain.chain->kokkos;
  return [&stage = kernels[sweep.stage], launch = std::move(launch)](Stream stream) { stage.launch(launch, stream); };
}

Work Part::launch_together(const ChainPlan& chain, std::span<const Sweep> sweeps, Moment moment) {
  Reach margin;
  for (const Sweep& sweep : sweeps) margin = margin | sweep.margin;
  Wavefront wavefront(plan_, chain, target(margin), kernels_);
  for (const Sweep& sweep : sweeps) {
    wavefront.add_sweep(chain.chain->kokkos[sweep.stage], describe(chain, sweep, moment, target(sweep.margin)));
    for_each_wall_fill(chain, sweep, moment, std::bind_front(&Wavefront::add_ghosts, &wavefront));
    turn(chain, sweep);
  }
  return wavefront;
}

void Part::turn(const ChainPlan& chain, const Sweep& sweep) {
  for (const int field : sweep.writes)
    std::swap(arrays_[chain.fields[field]].front(), arrays_[chain.fields[field]].back());
}

}  // namespace seam
