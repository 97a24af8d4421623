// What a stage's functor is handed. It is the same in every executor; only the source of the reads differs.
#pragma once

#include <limits>

#include "seam/kernels/launch.hpp"
#include "seam/kernels/mistakes.hpp"
#include "seam/kernels/offset.hpp"
#include "seam/kernels/stages.hpp"

namespace seam {

/// What one stage produced in one cell.
template <class Stages>
struct Outcome {
  std::array<typename Stages::Real, Stages::field_count> fields;
  std::array<double, Stages::extra_count> terms;  // of reductions
};

/// One field around a cell: `t()` is the value here, `t(-1_x)` a neighbour's.
template <class F, class Stages, int U, class Source>
struct Neighbourhood {
  const Source& source;
  bool exists;

  template <class At = Offset<0, 0, 0>>
  SEAM_POINTWISE typename Stages::Real operator()(At /*offset*/ = {}) const {
    if (F::id.axis == everywhere || exists) return source.template read<U, At>();
    return 0;
  }
  template <class At>
  requires(!Stages::template reaches<U, At>) Mistake<outside_footprint<F, At, Stages::dims>>
  operator()(At) const;
};

/// It can lie only in the layers of the axes `Near`. The executors compile a form with none, for the grid's core.
template <class Stages, int Stage, Axes Near, class Source>
class Cell {
  template <Role InRole, class Item>
  static constexpr int use_of = Stages::template use_of<Stage, InRole, Item>;

 public:
  using Real = typename Stages::Real;
  static constexpr int dims = Stages::dims;

  SEAM_POINTWISE Cell(const Source& source, const Arguments<Stages>& arguments, Index point, int repeat,
                      Outcome<Stages>& outcome)
      : source_(source), arguments_(arguments), point_(point), repeat_(repeat), outcome_(outcome) {}

  /// A field as it was before this stage, a profile's value here, or a scalar. A field is 0 outside its layers.
  template <class Item>
  SEAM_POINTWISE auto operator[](Item /*item*/) const {
    constexpr Kind kind = Item::id.kind;
    constexpr int axis = Item::id.axis;
    constexpr int use = use_of<reading<Item>, Item>;
    constexpr int slot = Stages::template slot_of<use>;
    if constexpr (kind == Kind::field) {
      return Neighbourhood<Item, Stages, use, Source>{source_, axis == everywhere || lies_in_layer(axis)};
    } else if constexpr (kind == Kind::profile) {
      const Box& box = frame().layout.box;  // which a tile may stick out of
      return static_cast<const Real*>(arguments_.extras[slot])[box.clamp(point_)[axis] - box.low[axis]];
    } else {
      return static_cast<const ScalarCell*>(arguments_.extras[slot])->value;
    }
  }

  template <class F>
  SEAM_POINTWISE void set(F /*field*/, Real value) const {
    outcome_.fields[Stages::template slot_of<use_of<Role::write, F>>] = value;
  }

  /// Gives this cell's one term.
  template <class Total>
  SEAM_POINTWISE void reduce(Total /*total*/, double term) const {
    outcome_.terms[Stages::template slot_of<use_of<Role::reduce, Total>>] = term;
  }

  /// The value that `F` is given on that wall, beside this cell.
  template <class F>
  SEAM_POINTWISE Real wall(F /*field*/, int axis, int side) const {
    const auto& walls = arguments_.fields[Stages::template slot_of<use_of<Role::wall, F>>].walls;
    return walls[axis][side].term(axis, point_, frame().steps_in(repeat_)) / 2;
  }

  /// Whether it lies in a layer at either end of that axis.
  SEAM_POINTWISE bool in_layer(int axis) const {
    static_assert(Stages::has_layers, "layers are not declared: add seam::Layers to the stage's Access");
    return lies_in_layer(axis);
  }
  SEAM_POINTWISE bool in_layers() const { return in_layer(0) || in_layer(1) || in_layer(2); }

  /// How many cells lie between it and that wall; very many along a periodic axis.
  SEAM_POINTWISE int cells_to_wall(int axis, int side) const {
    const Grid& grid = frame().grid;
    return !grid.has_walls(axis) ? Grid::far : side == 0 ? point_[axis] : grid.cells[axis] - 1 - point_[axis];
  }

  /// In the whole grid. A periodic ghost sees the cell that it stands for.
  SEAM_POINTWISE int index(int axis) const { return frame().grid.wrap(axis, point_[axis]); }
  /// Of the cell's centre.
  SEAM_POINTWISE Real position(int axis) const { return static_cast<Real>(frame().grid.position(axis, point_[axis])); }
  /// At the start of the step, if the time step is fixed.
  SEAM_POINTWISE Real time() const {
    return static_cast<Real>(static_cast<double>(frame().step_of(repeat_)) * frame().dt);
  }

  /// Leaves all fields that the stage writes as they were.
  SEAM_POINTWISE void keep_all() const {
    Stages::template for_each_use<Stage, Role::write>([&](auto u) SEAM_INLINED {
      constexpr int read = find_use(Stages::uses, Stage, Role::read, Stages::uses[u].id.name);
      static_assert(read >= 0, "a confined stage must read each field that it writes: add seam::Read<field>");
      if constexpr (Stages::template layers_of<u> == everywhere)
        outcome_.fields[Stages::template slot_of<u>] = source_.template read<std::max(read, 0), Offset<0, 0, 0>>();
    });
  }

  // clang-format off
  template <class Item> requires(use_of<reading<Item>, Item> < 0)
  Mistake<undeclared_read<Item>> operator[](Item) const;
  template <class F> requires(use_of<Role::write, F> < 0)
  Mistake<undeclared_write<F>> set(F, Real) const;
  template <class Total> requires(use_of<Role::reduce, Total> < 0)
  Mistake<undeclared_reduction<Total>> reduce(Total, double) const;
  template <class F> requires(use_of<Role::wall, F> < 0)
  Mistake<undeclared_wall<F>> wall(F, int, int) const;
  // clang-format on

 private:
  SEAM_POINTWISE const Frame& frame() const { return arguments_.frame; }
  SEAM_POINTWISE bool lies_in_layer(int axis) const {
    return axis < dims && has(Near, axis) && !frame().core.spans(axis, point_[axis]);
  }

  const Source& source_;
  const Arguments<Stages>& arguments_;
  Index point_;
  int repeat_;
  Outcome<Stages>& outcome_;
};

/// A stage that runs in the layers only. Elsewhere its fields keep their values.
template <class Stage>
struct InLayers {
  using Access = seam::Access<typename Stage::Access, Layers>;
  Stage stage;

  SEAM_POINTWISE void operator()(auto cell) const { cell.in_layers() ? stage(cell) : cell.keep_all(); }
};

/// Calls `body(axis, step)` for each axis of the cell's grid, where `step` is the offset of one cell along it.
template <class AnyCell, class Body>
SEAM_POINTWISE void for_each_axis(const AnyCell& /*cell*/, Body&& body) {
  static_for<AnyCell::dims>([&](auto axis) SEAM_INLINED { body(axis, Along<axis>{}); });
}

/// Runs one stage in one cell. A field that it declares and does not set becomes NaN, and a reduction gains nothing.
template <int Stage, Axes Near, class Stages, class Source>
SEAM_POINTWISE Outcome<Stages> evaluate(const Arguments<Stages>& arguments, const Source& source, Index point,
                                        int repeat = 0) {
  Outcome<Stages> outcome;
  Stages::template for_each_use<Stage, Role::write>([&](auto u) SEAM_INLINED {
    outcome.fields[Stages::template slot_of<u>] = std::numeric_limits<typename Stages::Real>::quiet_NaN();
  });
  Stages::template for_each_use<Stage, Role::reduce>([&](auto u) SEAM_INLINED {
    constexpr Kind kind = Stages::template kind_of<u>;
    outcome.terms[Stages::template slot_of<u>] = kind == Kind::sum ? 0 : kind == Kind::minimum ? HUGE_VAL : -HUGE_VAL;
  });
  std::get<Stage>(arguments.stages.functors)(
      Cell<Stages, Stage, Near, Source>(source, arguments, point, repeat, outcome));
  return outcome;
}

/// Has sources and receivers act on `length` cells of a row that a stage has just made. For each, the executor's
/// `visit(u, point, changed)` must replace the value of use `u`'s field by `changed(value, is_owner)`.
template <int Stage, class Stages, class Visit>
SEAM_POINTWISE void apply_points(const Arguments<Stages>& arguments, [[maybe_unused]] Index first,
                                 [[maybe_unused]] int length, [[maybe_unused]] int repeat, Visit&& visit) {
  if constexpr (Stages::template has_points_in<Stage>) {
    const Frame& frame = arguments.frame;
    frame.points.for_each_in_row(frame.layout, first, length, [&](const PointEntry& entry) SEAM_INLINED {
      Stages::template for_each_use<Stage, Role::points>([&](auto u) SEAM_INLINED {
        if (entry.field != arguments.fields[Stages::template slot_of<u>].number) return;
        visit(u, first.with(0, entry.x), [&](typename Stages::Real value, bool is_owner) SEAM_INLINED {
          return frame.points.apply(entry, value, frame.step_of(repeat), is_owner);
        });
      });
    });
  }
}

}  // namespace seam
