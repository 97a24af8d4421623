// What a stage's functor is handed. It is the same in every executor; only the source of the reads differs.
#pragma once

#include <limits>

#include "seam/kernels/launch.hpp"
#include "seam/kernels/offset.hpp"
#include "seam/kernels/stages.hpp"

namespace seam {

/// What one stage produced in one cell.
template <class Stages>
struct Outcome {
  std::array<typename Stages::Real, Stages::field_count> fields;
  MaximumKey maximum = 0;
};

/// One field around a cell: `t()` is the value here, `t(-1_x)` a neighbour's.
template <class F, class Stages, int U, class Source>
struct Neighbourhood {
  const Source& source;

  template <class At = Offset<0, 0, 0>>
  SEAM_POINTWISE typename Stages::Real operator()(At /*offset*/ = {}) const {
    constexpr bool declared = Stages::uses[U].declared.contains(At::index());
    static_assert(declared, "this read lies outside the field's footprint: widen its seam::Read<field, footprint>");
    if constexpr (declared) return source.template read<U, At>();
    return {};
  }
};

template <class Stages, int Stage, class Source>
class Cell {
 public:
  using Real = typename Stages::Real;
  static constexpr int dims = Stages::dims;

  SEAM_POINTWISE Cell(const Source& source, const Frame& frame, Index point, int repeat, Outcome<Stages>& outcome)
      : source_(source), frame_(frame), point_(point), repeat_(repeat), outcome_(outcome) {}

  /// The field as it was before this stage.
  template <class F>
  SEAM_POINTWISE auto operator[](F /*field*/) const {
    constexpr int use = use_of<Role::read, F>;
    static_assert(use >= 0, "this field is read but not declared: add seam::Read<field> to the stage's Access");
    return Neighbourhood<F, Stages, std::max(use, 0), Source>{source_};
  }

  template <class F>
  SEAM_POINTWISE void set(F /*field*/, Real value) const {
    constexpr int use = use_of<Role::write, F>;
    static_assert(use >= 0, "this field is set but not declared: add seam::Write<field> to the stage's Access");
    outcome_.fields[Stages::template field_of<std::max(use, 0)>] = value;
  }

  template <class M>
  SEAM_POINTWISE void reduce(M /*maximum*/, Real value) const {
    static_assert(use_of<Role::reduce, M> >= 0, "this reduction is not declared: add seam::Reduce<name> to Access");
    outcome_.maximum = std::max(outcome_.maximum, to_key(value));
  }

  /// In the whole grid. A periodic ghost sees the cell that it stands for.
  SEAM_POINTWISE int index(int axis) const { return frame_.grid.wrap(axis, point_[axis]); }
  /// Of the cell's centre.
  SEAM_POINTWISE Real position(int axis) const { return static_cast<Real>(frame_.grid.position(axis, point_[axis])); }
  /// At the start of the step.
  SEAM_POINTWISE Real time() const {
    return static_cast<Real>(static_cast<double>(frame_.step_of(repeat_)) * frame_.dt);
  }

 private:
  template <Role InRole, class F>
  static constexpr int use_of = find_use(Stages::uses, Stage, InRole, F::id.name);

  const Source& source_;
  const Frame& frame_;
  Index point_;
  int repeat_;
  Outcome<Stages>& outcome_;
};

/// Calls `body(axis, step)` for each axis of the cell's grid, where `step` is the offset of one cell along it.
template <class AnyCell, class Body>
SEAM_POINTWISE void for_each_axis(const AnyCell& /*cell*/, Body&& body) {
  static_for<AnyCell::dims>([&](auto axis) SEAM_INLINED { body(axis, Along<axis>{}); });
}

/// Runs one stage in one cell. A field that it declares and does not set becomes NaN.
template <int Stage, class Stages, class Source>
SEAM_POINTWISE Outcome<Stages> evaluate(const Stages& stages, const Source& source, const Frame& frame, Index point,
                                        int repeat = 0) {
  Outcome<Stages> outcome;
  SEAM_UNROLL
  for (int f = 0; f < Stages::field_count; ++f)
    outcome.fields[f] = std::numeric_limits<typename Stages::Real>::quiet_NaN();
  std::get<Stage>(stages.functors)(Cell<Stages, Stage, Source>(source, frame, point, repeat, outcome));
  return outcome;
}

}  // namespace seam
