// The few variants of the fused kernel that are compiled for a run of stages.
#pragma once

#include <vector>

#include "seam/kernels/chain.hpp"
#include "seam/kernels/fused/block.hpp"

namespace seam::fused {

template <class Gpu, class Plan>
FusedKernel variant(const typename Plan::Stages& stages, int legs) {
  using Kernel = Block<Plan, Gpu>;
  const auto launch = [stages](const Launch& launch, int planes_per_block, Stream stream) {
    const Arguments<typename Plan::Stages> arguments(stages, launch);
    const Tiling tiling = Tiling::of<Plan>(launch.frame, planes_per_block);
    Gpu::template launch<Kernel>({arguments, tiling, arguments.has_tables()}, tiling.legs, stream);
  };
  return {.repeats = legs * Plan::repeats,
          .tile = Plan::tile(legs),
          .warm_up = Plan::warm_up(legs),
          .cost = Plan::cost(legs),
          .shared_bytes = Kernel::shared_bytes(legs),
          .launch = launch,
          .load = [legs] { return Gpu::template load<Kernel>(legs); }};
}

/// The fastest shapes for each amount of shared memory, and one for a single repeat within the 64 KiB that every GPU
/// has.
template <class Gpu, class Stages>
constexpr auto wanted_shapes = [] {
  auto limits = Gpu::shared_limits;
  std::sort(limits.begin(), limits.end(), std::greater{});
  List<Shape, limits.size() + 1> shapes;
  const auto want = [&](const Shape& shape) {
    if (shape.repeats > 0 && shapes.find(shape) < 0) shapes.push(shape);
  };
  for (const int limit : limits) want(Shapes<Stages>::best(max_depth, limit));
  want(Shapes<Stages>::best(1, 64 << 10));
  return shapes;
}();

template <class Gpu, class Stages, int I>
void add_variants(std::vector<FusedKernel>& kernels, const Stages& stages) {
  constexpr Shape shape = wanted_shapes<Gpu, Stages>.items[I];
  using Plan = Blueprint<Stages, shape.patch_x, shape.patch_y, shape.warps, shape.repeats, shape.is_relay>;
  constexpr int fewest_legs = shape.is_relay && shape.repeats == 1 ? 2 : 1;
  for (int legs = fewest_legs; legs <= shape.most_legs() && legs * shape.repeats <= max_depth; legs *= 2)
    if (Plan::tile(legs).useful.product() > 0) kernels.push_back(variant<Gpu, Plan>(stages, legs));
}

template <class Gpu, class Stages>
std::vector<FusedKernel> variants([[maybe_unused]] const Stages& stages) {
  std::vector<FusedKernel> kernels;
  [&]<int... I>(std::integer_sequence<int, I...>) { (add_variants<Gpu, Stages, I>(kernels, stages), ...); }
  (std::make_integer_sequence<int, wanted_shapes<Gpu, Stages>.size>{});
  return kernels;
}

}  // namespace seam::fused
