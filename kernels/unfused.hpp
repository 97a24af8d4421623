// One stage in one cell, straight from and to memory: the body of the Kokkos and the plain CUDA executors.
#pragma once

#include "seam/kernels/cell.hpp"

namespace seam {

template <class Stages>
struct MemorySource {
  const Arguments<Stages>& arguments;
  std::int64_t offset;

  template <int U, class At>
  SEAM_POINTWISE auto read() const {
    const auto* from = static_cast<const typename Stages::Real*>(arguments.fields[Stages::template field_of<U>].from);
    return from[offset + arguments.frame.layout.distance(At::index())];
  }
};

/// Ghosts and walls must be in memory. `offset` is that of `point`. Returns what the cell adds to the reduction.
template <int Stage, class Stages>
SEAM_POINTWISE MaximumKey update_in_memory(const Arguments<Stages>& arguments, Index point, std::int64_t offset) {
  const auto outcome =
      evaluate<Stage>(arguments.stages, MemorySource<Stages>{arguments, offset}, arguments.frame, point);
  Stages::template for_each_use<Stage, Role::write>([&](auto u) SEAM_INLINED {
    constexpr int field = Stages::template field_of<u>;
    static_cast<typename Stages::Real*>(arguments.fields[field].to)[offset] = outcome.fields[field];
  });
  return Stages::reduces && arguments.frame.counted.contains(point) ? outcome.maximum : 0;
}

}  // namespace seam
