// Rows of patches that pass between warps through shared memory. What is posted in one iteration is read in the next.
#pragma once

#include "seam/kernels/fused/blueprint.hpp"

namespace seam::fused {

template <class Plan>
class RowExchange {
 public:
  using Vector = typename Plan::Vector;
  static constexpr int rows = Plan::rows_per_repeat * Plan::repeats;
  static constexpr int guard = guard_threads(Plan::shape);
  static constexpr int side_size = rows == 0 ? 0 : rows * Plan::vectors_per_row * Plan::threads + 2 * guard;
  /// Two sides, so that one barrier an iteration suffices. The outer warps read rubbish, which spoils only the rim.
  using Board = std::array<Vector, 2 * side_size>;

  SEAM_DEVICE RowExchange(Board& board, int thread) : own_(board.data() + (rows == 0 ? 0 : guard + thread)) {}

  SEAM_DEVICE void post(int slot, const typename Plan::Patch& patch, int row) const {
    static_for<Plan::vectors_per_row>([&](auto v) SEAM_INLINED {
      own_[side_size - reading_ + place(slot, v)] = Plan::vector_of(patch, row * Plan::vectors_per_row + v);
    });
  }

  /// From this lane of the owner's warp.
  SEAM_DEVICE typename Plan::Real read(int slot, const Owner& owner) const {
    const Vector vector = own_[reading_ + place(slot, owner.column / Plan::vector_size) + owner.warps * warp_size];
    return vector.lanes[owner.column % Plan::vector_size];
  }

  template <class Gpu>
  SEAM_DEVICE void turn() {
    if constexpr (rows > 0) Gpu::sync_block();
    reading_ = side_size - reading_;
  }

 private:
  static constexpr int place(int slot, int vector) { return (slot * Plan::vectors_per_row + vector) * Plan::threads; }

  Vector* own_;
  int reading_ = 0;
};

}  // namespace seam::fused
