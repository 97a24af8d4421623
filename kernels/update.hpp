// A functor that computes scalars from scalars, on the device.
#pragma once

#include "seam/kernels/mistakes.hpp"
#include "seam/kernels/reduction.hpp"
#include "seam/kernels/stages.hpp"

namespace seam {

/// What an update's functor is handed.
template <class Functor>
struct ScalarView {
  std::array<ScalarCell*, Functor::Access::uses.size()> cells{};

  template <Role InRole, class S>
  static constexpr int use_of = find_use(Functor::Access::uses, 0, InRole, S::id.name);

  template <class S>
  SEAM_POINTWISE double operator[](S /*scalar*/) const {
    return cells[use_of<Role::look_up, S>]->value;
  }
  template <class S>
  SEAM_POINTWISE void set(S /*scalar*/, double value) const {
    cells[use_of<Role::assign, S>]->value = value;
  }

  // clang-format off
  template <class S> requires(use_of<Role::look_up, S> < 0)
  Mistake<undeclared_read<S>> operator[](S) const;
  template <class S> requires(use_of<Role::assign, S> < 0)
  Mistake<undeclared_write<S>> set(S, double) const;
  // clang-format on
};

template <class Functor>
struct UpdateTask {
  static_assert(std::ranges::all_of(Functor::Access::uses, [](const Use& use) { return use.id.kind >= Kind::scalar; }),
                "an update sees only scalars: use a stage for fields and profiles");

  Functor functor;
  ScalarView<Functor> scalars{};
  const std::int64_t* stop = nullptr;

  UpdateTask on(std::span<ScalarCell* const> cells, const std::int64_t* stop_flag) const {
    UpdateTask task{functor, {}, stop_flag};
    std::copy(cells.begin(), cells.end(), task.scalars.cells.begin());
    return task;
  }

  SEAM_POINTWISE void run() const {
    if (stop == nullptr || *stop == 0) functor(scalars);
  }
};

}  // namespace seam
