// One stage in one cell, straight from and to memory: the body of the Kokkos and the plain CUDA executors.
#pragma once

#include "seam/kernels/reducer.hpp"

namespace seam {

/// Where a cell's values are. `offset` is that of `point` in a field that exists everywhere.
template <class Stages>
struct InMemory {
  using Real = typename Stages::Real;

  const Arguments<Stages>& arguments;
  Index point;
  std::int64_t offset;

  template <int U, class At>
  SEAM_POINTWISE Real read() const {
    const auto* from = static_cast<const Real*>(arguments.fields[Stages::template slot_of<U>].from);
    return from[offset_in<Stages::template layers_of<U>>() + arguments.frame.layout.distance(At::index())];
  }

  template <int U>
  SEAM_POINTWISE Real& result() const {
    auto* to = static_cast<Real*>(arguments.fields[Stages::template slot_of<U>].to);
    return to[offset_in<Stages::template layers_of<U>>()];
  }

  template <int Region>
  SEAM_POINTWISE std::int64_t offset_in() const {
    return Region == everywhere ? offset : arguments.frame.template offset<Region>(point);
  }
};

template <int Stage, Axes Near, class Stages>
SEAM_POINTWISE void store_in_memory(const InMemory<Stages>& cell, const Outcome<Stages>& outcome) {
  Stages::template for_each_use<Stage, Role::write>([&](auto u) SEAM_INLINED {
    constexpr int region = Stages::template layers_of<u>;
    if (region == everywhere || (has(Near, region) && !cell.arguments.frame.core.spans(region, cell.point[region])))
      cell.template result<u>() = outcome.fields[Stages::template slot_of<u>];
  });
}

/// Ghosts and walls must be in memory. Returns the cell's terms of the reductions.
template <int Stage, Axes Near, class Stages>
SEAM_POINTWISE auto update_in_memory(const InMemory<Stages>& cell) {
  const auto outcome = evaluate<Stage, Near>(cell.arguments, cell, cell.point);
  store_in_memory<Stage, Near>(cell, outcome);
  return outcome.terms;
}

template <int Stage, class Stages>
SEAM_POINTWISE void apply_points_in_memory(const Arguments<Stages>& arguments, Index first, int length) {
  apply_points<Stage>(arguments, first, length, 0, [&](auto u, Index point, auto&& changed) SEAM_INLINED {
    auto& value = InMemory<Stages>{arguments, point, arguments.frame.layout.offset(point)}.template result<u>();
    value = changed(value, true);
  });
}

}  // namespace seam
