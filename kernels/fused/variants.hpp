// The few variants of the fused kernel that are compiled for a run of stages.
#pragma once

#include <vector>

#include "seam/kernels/chain.hpp"
#include "seam/kernels/fused/block.hpp"

namespace seam::fused {

template <class Gpu, class Plan>
FusedKernel variant(const typename Plan::Stages& stages) {
  using Kernel = Block<Plan, Gpu>;
  const auto launch = [stages](const Launch& launch, int planes_per_block, Stream stream) {
    Gpu::template launch<Kernel>(
        {{stages, launch}, Tiling::of<Plan>(launch.frame, planes_per_block), launch.has_tables()}, stream);
  };
  return {.repeats = Plan::repeats,
          .tile = Plan::useful.size(),
          .warm_up = Plan::pipeline.below[Plan::swept_axis] + Plan::pipeline.max_lag,
          .shared_bytes = sizeof(typename Kernel::Shared),
          .launch = launch,
          .load = Gpu::template load<Kernel>};
}

/// The fastest shapes for an H100's shared memory, for the 64 KiB that every GPU has, and for a single repeat.
template <class Stages>
constexpr auto wanted_shapes = [] {
  using All = Shapes<Stages>;
  List<Shape, 3> shapes;
  for (const Shape& shape : {All::best(max_levels, 227 << 10), All::best(max_levels, 64 << 10), All::best(1, 64 << 10)})
    if (shape.repeats > 0 && shapes.find(shape) < 0) shapes.push(shape);
  return shapes;
}();

template <class Stages, int I>
using WantedBlueprint =
    Blueprint<Stages, wanted_shapes<Stages>.items[I].patch_x, wanted_shapes<Stages>.items[I].patch_y,
              wanted_shapes<Stages>.items[I].warps, wanted_shapes<Stages>.items[I].repeats>;

template <class Gpu, class Stages, int... I>
std::vector<FusedKernel> variants([[maybe_unused]] const Stages& stages, std::integer_sequence<int, I...> /*indices*/) {
  return {variant<Gpu, WantedBlueprint<Stages, I>>(stages)...};
}

template <class Gpu, class Stages>
std::vector<FusedKernel> variants(const Stages& stages) {
  return variants<Gpu>(stages, std::make_integer_sequence<int, wanted_shapes<Stages>.size>{});
}

}  // namespace seam::fused
