// Where a thread stands in its block's tile, and how it moves its share of a plane from and to memory.
#pragma once

#include "seam/kernels/fused/tiling.hpp"
#include "seam/kernels/fused/tray.hpp"

namespace seam::fused {

/// Planes are named by their lag: how far they are behind the one that this leg of the sweep has reached.
template <class Plan, class Gpu>
class Tile {
 public:
  using Vector = typename Plan::Vector;

  SEAM_DEVICE Tile(const Frame& frame, const Tiling& tiling, unsigned block, int leg, int thread)
      : frame_(frame), tiling_(tiling), leg_(leg), skew_(Tray<Plan>::skew(thread)) {
    const Index place = tiling.place_of<Plan::dims>(block);
    const Box written = tiling.written_at(place);
    origin_ = tiling.first + place * tiling.size - tiling.rim;
    static_for<axis>([&](auto side) SEAM_INLINED { meet_walls(side); });
    origin_ = origin_ + Index{thread % warp_size * Plan::patch_x, thread / warp_size * Plan::patch_y, 0};
    origin_[axis] -= planes_below * legs() + leg_lag * leg;
    cursor_ = frame.layout.offset(first_moved(0, 0)) * real_bytes;
    first_plane_ = written.low[axis], end_plane_ = written.high[axis];

    SEAM_UNROLL
    for (int v = 0; v < Plan::vectors; ++v) {
      const Index moved = first_moved(0, v).with(axis, first_plane_);
      const Index held = (origin_ + Plan::cell(v * Plan::vector_size)).with(axis, first_plane_);
      if (tiling.readable.contains(moved)) vectors_ |= readable << v, mark_needed(v, moved, written);
      if (written.contains(moved)) vectors_ |= writable << v;
      if (Tray<Plan>::changes_hands && written.contains(held)) vectors_ |= owned << v;
    }

    if constexpr (Plan::Stages::has_points) {
      constexpr Index below = Plan::pipeline.below;
      constexpr Index above = Plan::pipeline.above;
      const Index times{legs(), legs(), legs()};
      const Box reached = written.grown(below * times, above * times);
      for (const Box& cluster : frame.points.clusters)
        if (!(cluster & reached).empty())
          first_point_ = std::min(first_point_, cluster.low[axis]),
          end_point_ = std::max(end_point_, cluster.high[axis]);
    }
  }

  SEAM_DEVICE void advance() {
    ++origin_[axis], cursor_ += frame_.layout.stride(axis) * real_bytes;
    Gpu::forget(vectors_);  // or each bit would get a register
    if constexpr (Plan::trims_loads) Gpu::forget(needed_);
  }

  // These answers are the same throughout a block, so all its warps take one path.

  SEAM_DEVICE int iterations_left() const { return end_plane_ - trailing_plane(); }
  /// The normals of the walls and layers that the tile runs along.
  SEAM_DEVICE Axes sides() const { return sides_ & all_axes; }
  /// Whether those walls all lie between patches, as nearly as vectors allow.
  SEAM_DEVICE bool is_flush() const { return (sides_ & askew) == 0; }

  /// How many iterations from now are clear of the walls and layers at both ends of the sweep. A layer's fields are
  /// loaded ahead of time.
  SEAM_DEVICE int clear_iterations() const {
    if (trailing_plane() - Plan::radius <= tiling_.open.low[axis]) return 0;
    return tiling_.open.high[axis] - leading_plane() - (Plan::Stages::has_layers ? trays : 0);
  }

  /// How many iterations from now meet no source or receiver.
  SEAM_DEVICE int iterations_before_points() const {
    if (!Plan::Stages::has_points || trailing_plane() >= end_point_) return std::numeric_limits<int>::max();
    return first_point_ - leading_plane();
  }

  SEAM_DEVICE int leg() const { return Plan::is_relay ? leg_ : 0; }
  SEAM_DEVICE bool is_last_leg() const { return leg() == legs() - 1; }
  /// The first cell of this thread's patch.
  SEAM_DEVICE Index origin(int lag) const { return origin_.with(axis, plane(lag)); }
  /// Whether this block writes that vector of the patch.
  SEAM_DEVICE bool owns(int lag, int vector) const { return is_written(lag) && has_bit(owned, vector); }

  template <int Field>
  SEAM_DEVICE void start_load(Tray<Plan>& tray, int thread, const void* field, int lag) const {
    constexpr int region = Plan::Stages::template layers_of_field<Field>;
    const bool is_needed = tiling_.readable.spans(axis, plane(lag)) && plane(lag + planes_above * legs()) < end_plane_;
    SEAM_UNROLL
    for (int v = 0; v < Plan::vectors; ++v) {
      const auto* source =
          reinterpret_cast<const Vector*>(static_cast<const std::byte*>(field) + offset<region>(lag, v));
      if (is_needed && is_loaded(Field, v) && exists<region>(lag, v)) Gpu::start_copy(&tray.moved(thread, v), source);
    }
  }

  /// `moved(v)` gives the vectors.
  template <int Field, class Moved>
  SEAM_DEVICE void store(void* field, int lag, Moved&& moved) const {
    constexpr int region = Plan::Stages::template layers_of_field<Field>;
    static_for<Plan::vectors>([&](auto v) SEAM_INLINED {
      auto* target = reinterpret_cast<Vector*>(static_cast<std::byte*>(field) + offset<region>(lag, v));
      Gpu::store_if(is_written(lag) && has_bit(writable, v) && exists<region>(lag, v), target, moved(v));
    });
  }

 private:
  static constexpr int axis = Plan::swept_axis;
  static constexpr int planes_below = Plan::pipeline.below[axis], planes_above = Plan::pipeline.above[axis];
  static constexpr int max_lag = Plan::pipeline.max_lag, leg_lag = Plan::relay.lag, trays = Plan::relay.trays;
  static constexpr std::int64_t real_bytes = sizeof(typename Plan::Real);
  static constexpr int readable = 1, writable = 1 << 8, owned = Tray<Plan>::changes_hands ? 1 << 16 : writable;
  static constexpr Axes askew = all_axes + 1;
  static_assert(Plan::vectors <= 8);

  /// A tile that holds the high wall needs no rim there, and moves back until the wall is flush.
  SEAM_DEVICE void meet_walls(int side) {
    constexpr Index size = Plan::shape.tile();
    constexpr Index patch = Plan::shape.patch();
    constexpr Axes staggered = staggered_axes(Plan::Stages::uses);
    int& start = origin_[side];
    const int face = tiling_.walls.high[side] - start;
    if (face <= size[side]) {
      const int gap = floor_mod(-round_up(face, side == 0 ? Plan::vector_size : 1), patch[side]);
      if (face + gap + (has(staggered, side) ? 1 : 0) <= size[side])
        start -= gap;
      else if (gap != 0)
        sides_ |= askew;
    }
    if (start <= tiling_.walls.low[side] && (tiling_.walls.low[side] - start) % patch[side] != 0) sides_ |= askew;
    if (start <= tiling_.open.low[side] || start + size[side] >= tiling_.open.high[side]) sides_ |= 1U << side;
  }

  SEAM_DEVICE void mark_needed(int vector, Index first, const Box& written) {
    if constexpr (Plan::trims_loads)
      Plan::Stages::template for_each_use<0, Role::read>([&](auto u) SEAM_INLINED {
        constexpr int field = Plan::Stages::template slot_of<u>;
        constexpr Index below = Plan::Stages::uses[u].footprint.below + Index{Plan::vector_size - 1, 0, 0};
        constexpr Index above = Plan::Stages::uses[u].footprint.above;
        if (written.grown(below, above).contains(first)) needed_ |= 1 << (field * Plan::vectors + vector);
      });
  }
  SEAM_DEVICE bool is_loaded(int field, int vector) const {
    return Plan::trims_loads ? (needed_ >> (field * Plan::vectors + vector) & 1) != 0 : has_bit(readable, vector);
  }

  SEAM_DEVICE int legs() const { return Plan::is_relay ? tiling_.legs : 1; }
  SEAM_DEVICE int plane(int lag) const { return origin_[axis] - lag; }
  // Of all the planes that the block is working on.
  SEAM_DEVICE int leading_plane() const { return origin_[axis] + leg() * leg_lag; }
  SEAM_DEVICE int trailing_plane() const { return leading_plane() - (legs() - 1) * leg_lag - max_lag; }
  SEAM_DEVICE bool is_written(int lag) const { return plane(lag) >= first_plane_ && plane(lag) < end_plane_; }
  SEAM_DEVICE bool has_bit(int kind, int vector) const { return (vectors_ & kind << vector) != 0; }

  SEAM_DEVICE Index first_moved(int lag, int vector) const {
    return origin(lag) + Tray<Plan>::moved_cell(vector) - Index{skew_, 0, 0};
  }
  template <int Region>
  SEAM_DEVICE bool exists(int lag, int vector) const {
    if constexpr (Region != everywhere) return frame_.folds[Region].holds(Region, first_moved(lag, vector));
    return true;
  }
  template <int Region>
  SEAM_DEVICE std::int64_t offset(int lag, int vector) const {
    if constexpr (Region != everywhere) return frame_.template offset<Region>(first_moved(lag, vector)) * real_bytes;
    return cursor_ + frame_.layout.distance(Tray<Plan>::moved_cell(vector).with(axis, -lag)) * real_bytes;
  }

  const Frame& frame_;
  const Tiling& tiling_;
  int leg_, skew_;
  Index origin_;
  std::int64_t cursor_;  // the offset in bytes of the first vector that this thread moves
  int first_plane_, end_plane_;
  int vectors_ = 0;  // for each vector, a `readable`, a `writable` and an `owned` bit
  int needed_ = 0;   // a bit for each vector of each field
  Axes sides_ = 0;
  int first_point_ = std::numeric_limits<int>::max(), end_point_ = std::numeric_limits<int>::min();  // planes
};

}  // namespace seam::fused
