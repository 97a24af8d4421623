// Everything about one variant of the fused kernel that is known at compile time.
#pragma once

#include "seam/kernels/fused/shape.hpp"

namespace seam::fused {

template <class StagesType, int PatchX, int PatchY, int Warps, int Repeats, bool IsRelay>
struct Blueprint {
  using Stages = StagesType;
  using Real = typename Stages::Real;
  template <int U>
  using Window = fused::Window<Stages, U, PatchX, PatchY>;

  static constexpr Shape shape{PatchX, PatchY, Warps, Repeats, IsRelay};
  static constexpr Pipeline pipeline = Shapes<Stages>::template pipeline<Repeats>;
  static constexpr int dims = Stages::dims;
  static constexpr int swept_axis = dims - 1;
  static constexpr int patch_x = PatchX, patch_y = PatchY, repeats = Repeats, threads = shape.threads();
  static constexpr int levels = Repeats * Stages::count;
  static constexpr bool is_relay = IsRelay;
  static constexpr Relay relay = is_relay ? plan_relay(pipeline, levels) : Relay{};

  static constexpr TileShape tile(int legs) {
    return tile_of(shape, pipeline.below, pipeline.above, legs, sizeof(Real), dims);
  }
  static constexpr double cost(int legs) { return Shapes<Stages>::cost(shape, pipeline.below, pipeline.above, legs); }
  /// The planes that a block sweeps beyond those it writes.
  static constexpr int warm_up(int legs) {
    return legs * pipeline.below[swept_axis] + (legs - 1) * relay.lag + pipeline.max_lag;
  }

  /// How far back along the sweep any one stage reads.
  static constexpr int radius = [] {
    int farthest = 0;
    for (const Use& use : Stages::uses) farthest = std::max(farthest, use.footprint.below[swept_axis]);
    return farthest;
  }();

  static constexpr int vector_size = fused::vector_size(shape, sizeof(Real));
  static constexpr int vectors_per_row = PatchX / vector_size;
  static constexpr int vectors = PatchY * vectors_per_row;
  struct alignas(vector_size * sizeof(Real)) Vector {
    std::array<Real, vector_size> lanes;
  };
  /// One plane of one field in one thread, row after row.
  using Patch = std::array<Real, PatchX * PatchY>;

  /// Of a patch's n-th cell, from its first.
  static constexpr Index cell(int n) { return {n % PatchX, n / PatchX, 0}; }

  SEAM_DEVICE static Vector vector_of(const Patch& patch, int n) {
    Vector vector;
    static_for<vector_size>([&](auto i) SEAM_INLINED { vector.lanes[i] = patch[n * vector_size + i]; });
    return vector;
  }

  static constexpr auto trayed = trayed_fields(pipeline, relay);

  /// Whether a field exists for a tile that meets only the layers of the axes `Near`.
  template <Axes Near, int Field, int Region = Stages::template layers_of_field<Field>>
  static constexpr bool carries = Region == everywhere || has(Near, Region);

  /// A lone stage needs each field only as far into the rim as it reads, if a word can hold a bit for each vector.
  static constexpr bool trims_loads = !is_relay && levels == 1 && Stages::field_count * vectors < 32;

  template <int U>
  static constexpr int rows_before = Shapes<Stages>::rows_before(U, shape.patch());
  static constexpr int rows_per_repeat = rows_before<Stages::use_count>;
};

}  // namespace seam::fused
