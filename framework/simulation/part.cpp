#include "seam/simulation/part.hpp"

#include "seam/grid/cost_model.hpp"
#include "seam/topology/roster.hpp"

namespace seam {

Part::Part(const Plan& plan, int index)
    : plan_(plan),
      index_(index),
      device_(*plan.devices[plan.device_of(index)]),
      kernels_(device_.kernels()),
      layout_(plan.layout(index)),
      parts_on_gpu_(ceil_div(plan.split.parts(), std::max(1, count_gpus(plan.devices)))),
      arrays_(plan.written.size()),
      walls_(plan, index) {
  const std::size_t bytes = plan.array_bytes(index);
  for (std::size_t field = 0; field < arrays_.size(); ++field)
    for (int copy = 0; copy < (plan.written[field] ? 2 : 1); ++copy) arrays_[field].push_back(device_.allocate(bytes));
}

void Part::poison(Queue& queue) const {
  const std::size_t bytes = plan_.array_bytes(index_);
  for (const auto& copies : arrays_)
    for (const Buffer& array : copies)
      queue.run([&kernels = kernels_, memory = array.get(), bytes](Stream stream) {
        kernels.set_bytes(memory, 0xFF, bytes, stream);
      });
}

Box Part::target(const Sweep& sweep) const {
  const Grid& grid = plan_.problem.grid;
  return grid.cut_at_walls(sweep.margin.around(plan_.box(index_)), grid.points(plan_.problem.staggered()));
}

void Part::fill_walls(Queue& queue, const ChainPlan& chain, const Sweep& sweep, Moment moment) const {
  for (const Use& use : chain.chain->uses)
    if (use.stage == sweep.stage && use.role == Role::read)
      fill_walls(queue, chain.fields[use.field], target(sweep).grown(use.footprint.below, use.footprint.above),
                 moment.step_of(sweep.first_repeat));
}

void Part::pin_walls(Queue& queue, int field, std::int64_t step) {
  const Axes staggered = plan_.problem.fields[field].staggered;
  if (staggered == centres) return;
  walls_.prepare(queue, step, 1);
  fill_walls(queue, field, plan_.split.box(index_, staggered), step);
}

void Part::fill_walls(Queue& queue, int field, const Box& within, std::int64_t step) const {
  const Grid& grid = plan_.problem.grid;
  const Axes staggered = plan_.problem.fields[field].staggered;
  Box unhidden = grid.points();
  for (int axis = 0; axis < grid.dims; ++axis) unhidden.low[axis] = has(staggered, axis) ? 1 : 0;
  const Walls<double> walls = walls_.of(field, step);
  for (const Box& box : difference(within, grid.cut_at_walls(within, unhidden)))
    queue.run([&kernels = kernels_, task = WallFill{array(field), box, grid, staggered, walls}](Stream stream) {
      kernels.fill_walls(task, stream);
    });
}

Work Part::launch(const ChainPlan& chain, const Sweep& sweep, Moment moment, const Box& box,
                  MaximumKey* maximum) const {
  Launch launch{{.grid = plan_.problem.grid,
                 .layout = layout_,
                 .box = box,
                 .counted = plan_.split.box(index_),
                 .dt = plan_.problem.dt,
                 .step = moment.step_of(sweep.first_repeat),
                 .steps_per_repeat = moment.steps_per_repeat,
                 .repeats = sweep.repeats,
                 .steps_later = moment.steps_later},
                {}};
  launch.frame.maximum = maximum;
  for (const int field : chain.fields)
    launch.fields.push_back(
        {arrays_[field].front().get(), arrays_[field].back().get(), walls_.of(field, launch.frame.step)});

  if (const FusedKernel* kernel = sweep.fused.kernel) {
    const int dims = plan_.problem.grid.dims;
    // The GPU's other parts run beside this one, and fill its gaps.
    const std::int64_t tiles = ceil_div(box.size(), kernel->tile).with(dims - 1, 1).product() * parts_on_gpu_;
    const int resident = sweep.fused.blocks_per_multiprocessor * device_.info().multiprocessors;
    const int planes = planes_per_block(tiles, box.size()[dims - 1], kernel->warm_up, resident, dims);
    return [kernel, planes, launch = std::move(launch)](Stream stream) { kernel->launch(launch, planes, stream); };
  }
  const auto& kernels = device_.info().is_gpu() ? chain.chain->plain : chain.chain->kokkos;
  return [&stage = kernels[sweep.stage], launch = std::move(launch)](Stream stream) { stage.launch(launch, stream); };
}

void Part::turn(const ChainPlan& chain, const Sweep& sweep) {
  for (const int field : sweep.writes)
    std::swap(arrays_[chain.fields[field]].front(), arrays_[chain.fields[field]].back());
}

}  // namespace seam
