// The plain CUDA executor: one launch a stage, straight from and to memory.
#pragma once

#include "seam/kernels/chain.hpp"
#include "seam/kernels/cuda/gpu.cuh"
#include "seam/kernels/unfused.hpp"

namespace seam::plain {

/// A block's threads cover x and y, and each updates a short run of points.
template <int Stage, class Stages>
struct Walk {
  /// The one axis along which the stage reads, or -1. Such stages tend to find the same fluxes in neighbouring cells.
  static constexpr int line = [] {
    Index reach;
    for (const Use& use : Stages::uses)
      if (use.stage == Stage) reach = reach + use.footprint.below + use.footprint.above;
    for (int axis = 0; axis < 3; ++axis)
      if (reach[axis] > 0 && reach.with(axis, 0) == Index{}) return axis;
    return -1;
  }();
  static constexpr bool shares_work = line >= 0 && !Stages::reduces && !Stages::has_points;
  static constexpr int axis = shares_work ? line : Stages::dims - 1;
  static constexpr int length = axis == 0 ? 2 : 4;  // along x, a longer run would scatter a warp's loads and stores
  static constexpr Index run = Index{1, 1, 1}.with(axis, length);
  static constexpr Index threads = shares_work         ? Index{32, 4, 1}
                                   : Stages::dims == 3 ? Index{64, 4, 1}
                                                       : Index{256, 1, 1};
  static constexpr int resident_blocks = !shares_work ? 2 : axis == 0 ? 4 : 3;  // sharing takes registers
};

/// Serves a cell's reads from its neighbour's address, so that the compiler sees which are the same.
template <class Stages, class Step>
struct Beside {
  const InMemory<Stages>& first;

  template <int U, class At>
  SEAM_POINTWISE auto read() const {
    return first.template read<U, decltype(Step{} + At{})>();
  }
};

/// With no store and no branch between the cells, the compiler does only once what they have in common.
template <int Stage, class Stages>
SEAM_DEVICE void update_together(const InMemory<Stages>& first) {
  using Run = Walk<Stage, Stages>;
  const Arguments<Stages>& arguments = first.arguments;
  std::array<Outcome<Stages>, Run::length> outcomes;
  static_for<Run::length>([&](auto i) SEAM_INLINED {
    using Step = Along<Run::axis, i>;
    outcomes[i] = evaluate<Stage, 0>(arguments, Beside<Stages, Step>{first}, first.point + Step::index());
  });
  static_for<Run::length>([&](auto i) SEAM_INLINED {
    const Index point = first.point + Along<Run::axis, i>::index();
    store_in_memory<Stage, 0>(InMemory<Stages>{arguments, point, arguments.frame.layout.offset(point)}, outcomes[i]);
  });
}

template <int Stage, class Stages>
__global__ void __launch_bounds__(Walk<Stage, Stages>::threads.x* Walk<Stage, Stages>::threads.y,
                                  Walk<Stage, Stages>::resident_blocks)
    kernel(const __grid_constant__ Arguments<Stages> arguments) {
  using Run = Walk<Stage, Stages>;
  constexpr Index run = Run::run;
  constexpr Index size = Run::threads * run;
  const Frame& frame = arguments.frame;
  const Index thread{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y), 0};
  Index point = frame.box.low + unravel(blockIdx.x, ceil_div(frame.box.size(), size)) * size + thread * run;
  if (frame.is_stopped()) return;
  if constexpr (Run::shares_work)
    if (const Box cells{point, point + run}; (cells & frame.box & frame.core) == cells)
      return update_together<Stage>(InMemory<Stages>{arguments, point, frame.layout.offset(point)});
  Reducer<Stages> reducer;
  for (int i = 0; i < Run::length && frame.box.contains(point); ++i, ++point[Run::axis]) {
    const auto terms =
        update_in_memory<Stage, all_axes>(InMemory<Stages>{arguments, point, frame.layout.offset(point)});
    apply_points_in_memory<Stage>(arguments, point, 1);
    if (Stages::reduces && frame.counted.contains(point)) reducer.template add<Stage>(terms);
  }
  reducer.template hand_in_by_warp<fused::Cuda>(arguments, thread.x);
}

template <int Stage, class Stages>
StageKernel stage_kernel(const Stages& stages) {
  const auto launch = [stages](const Launch& launch, Stream stream) {
    constexpr Index threads = Walk<Stage, Stages>::threads;
    launch_kernel(kernel<Stage, Stages>,
                  ceil_div(launch.frame.box.size(), threads * Walk<Stage, Stages>::run).product(),
                  dim3(threads.x, threads.y), 0, stream, Arguments<Stages>(stages, launch));
  };
  return {launch, [] { load_kernel(kernel<Stage, Stages>); }};
}

template <class Stages, int... Stage>
std::vector<StageKernel> stage_kernels(const Stages& stages, std::integer_sequence<int, Stage...> /*indices*/) {
  return {stage_kernel<Stage>(stages)...};
}

}  // namespace seam::plain
