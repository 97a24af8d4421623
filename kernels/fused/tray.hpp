// One plane of one field in shared memory, on its way from memory, to it, or between two legs of a relay.
#pragma once

#include "seam/kernels/fused/blueprint.hpp"

namespace seam::fused {

/// Memory is fastest if neighbouring lanes move neighbouring vectors. So a lane whose patch is several vectors wide
/// moves others than it computes on, and they change hands here.
template <class Plan>
class alignas(128) Tray {
 public:
  using Vector = typename Plan::Vector;
  using Patch = typename Plan::Patch;
  static constexpr bool changes_hands = Plan::vectors_per_row > 1;

  /// Where the n-th vector that a thread moves lies, from its first.
  static constexpr Index moved_cell(int n) {
    return changes_hands ? Index{n * warp_size * Plan::vector_size, 0, 0} : Plan::cell(n * Plan::vector_size);
  }
  /// How far along x that first one lies before its patch.
  static constexpr int skew(int thread) { return thread * (Plan::patch_x - Plan::vector_size); }

  SEAM_DEVICE Vector& moved(int thread, int n) { return vectors_[padded(thread) + padded(n * Plan::threads)]; }

  SEAM_DEVICE void take(int thread, Patch& patch) {
    static_for<Plan::vectors>([&](auto n) SEAM_INLINED {
      const Vector vector = held(thread, n);
      static_for<Plan::vector_size>([&](auto i) SEAM_INLINED { patch[n * Plan::vector_size + i] = vector.lanes[i]; });
    });
  }
  SEAM_DEVICE void put(int thread, const Patch& patch) {
    static_for<Plan::vectors>([&](auto n) SEAM_INLINED { held(thread, n) = Plan::vector_of(patch, n); });
  }

 private:
  static_assert(!changes_hands || (Plan::dims == 2 && (Plan::vectors % 2 == 1 || 8 % Plan::vectors == 0)));

  /// An even stride between lanes would make them share banks.
  static constexpr int padded(int place) { return Plan::vectors_per_row % 2 == 0 ? place + (place >> 3) : place; }

  SEAM_DEVICE Vector& held(int thread, int n) {
    return changes_hands ? vectors_[padded(thread * Plan::vectors) + n] : moved(thread, n);
  }

  std::array<Vector, padded(Plan::vectors* Plan::threads)> vectors_;
};

}  // namespace seam::fused
