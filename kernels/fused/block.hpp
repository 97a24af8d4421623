// The fused kernel, as one of its threads runs it. pipeline.hpp has the picture. An iteration is:
//
//     take the plane that has arrived  ->  for each level: gather windows, mirror them at walls, run the stage
//                                      ->  send the finished plane  ->  age the histories  ->  barrier
#pragma once

#include <tuple>

#include "seam/kernels/cell.hpp"
#include "seam/kernels/fused/row_exchange.hpp"
#include "seam/kernels/fused/traffic.hpp"
#include "seam/kernels/fused/walls.hpp"

namespace seam::fused {

template <class Plan, class Uses = std::make_integer_sequence<int, Plan::Stages::use_count>>
struct AllWindows;

/// A window for each use. A level fills those that its stage reads, and the compiler drops the others.
template <class Plan, int... U>
struct AllWindows<Plan, std::integer_sequence<int, U...>> : Plan::template Window<U>... {};

/// Serves the reads of one cell of the patch from the windows.
template <class Plan, int Cell>
struct WindowSource {
  const AllWindows<Plan>& windows;

  template <int U, class At>
  SEAM_POINTWISE auto read() const {
    using Window = typename Plan::template Window<U>;
    constexpr int place = Window::place_of(Plan::cell(Cell) + At::index());
    return static_cast<const Window&>(windows).values[place];
  }
};

/// An iteration is compiled in several forms, since a branch within one stops its levels from overlapping.
enum class Form {
  open,       // meets no wall and no layer
  sides,      // the walls and layers along the sweep, where they are flush with patches
  y_walls,    // only in 3D, for stages with fields in layers, which cost so much that `sides` has only those of x
  z_walls,    // likewise
  all_walls,  // of uniform value, like those above
  general,    // walls with tables, sources and receivers, and fewer repeats than the pipeline has
};

template <class Plan, class Gpu>
class Block {
 public:
  using Stages = typename Plan::Stages;
  static constexpr int threads = Plan::threads, repeats = Plan::repeats;
  static constexpr int most_legs = Plan::shape.most_legs();
  static constexpr int resident_blocks = Shapes<Stages>::resident_blocks(Plan::shape);

  struct Task : Arguments<Stages> {
    Tiling tiling;
    bool is_tabled;

    std::int64_t blocks() const { return tiling.count.product(); }
  };
  /// A relay has more inboxes after it.
  struct Shared {
    [[no_unique_address]] typename RowExchange<Plan>::Board board;
    typename Traffic<Plan, Gpu>::Inbox inbox;
  };
  static constexpr std::size_t shared_bytes(int legs) {
    return sizeof(Shared) + (Plan::is_relay ? legs : 0) * sizeof(Shared::inbox);
  }

  SEAM_DEVICE Block(const Task& task, Shared& shared, unsigned block, int leg, int thread)
      : task_(task),
        traffic_(task, {task.frame, task.tiling, block, leg, thread}, &shared.inbox + leg, thread),
        rows_(shared.board, thread),
        thread_(thread) {}

  SEAM_DEVICE void sweep() {
    traffic_.begin();
    const bool meets_wall = tile().sides() != 0 || tile().clear_iterations() < tile().iterations_left();
    const bool is_general = task_.frame.repeats % repeats != 0 || (task_.is_tabled && meets_wall);
    // The general form is faster in a loop of its own. Stages with points need it among the others too.
    if (!Stages::has_points && is_general) {
      while (tile().iterations_left() > 0) iterate<Form::general>();
    } else {
      while (tile().iterations_left() > 0)
        advance(Stages::has_points && is_general ? 0 : tile().iterations_before_points());
    }
    traffic_.end();
    reducer_.template hand_in_by_warp<Gpu>(task_, thread_);
  }

 private:
  using Real = typename Plan::Real;
  using Patch = typename Plan::Patch;
  template <int U>
  using Window = typename Plan::template Window<U>;

  static constexpr int max_planes = Plan::pipeline.max_planes;
  /// Unrolled over their whole length, histories age by renaming registers instead of moving them.
  static constexpr int unrolled = max_planes % 3 == 0 ? 3 : std::min(max_planes, 2);

  static constexpr Axes side_normals = Plan::dims == 2 || Stages::has_confined_fields ? x_faces : x_faces | y_faces;
  /// Of the walls and layers that a form heeds.
  template <Form F>
  static constexpr Axes normals =
      std::array{centres, side_normals, y_faces, z_faces, all_axes, all_axes}[static_cast<std::size_t>(F)];
  template <Form F, int Field>
  static constexpr bool carries = Plan::template carries<normals<F>, Field>;
  template <int Level>
  static constexpr int stage_of = (Level - 1) % Stages::count;
  template <int Level>
  static constexpr int repeat_of = (Level - 1) / Stages::count;
  template <int Level, int U>
  static constexpr int first_slot = repeat_of<Level>* Plan::rows_per_repeat + Plan::template rows_before<U>;

  SEAM_DEVICE const Tile<Plan, Gpu>& tile() const { return traffic_.tile(); }
  /// Counted over all legs.
  template <int Level>
  SEAM_DEVICE int repeat() const {
    return tile().leg() * repeats + repeat_of<Level>;
  }

  /// In the cheapest form. The next `ordinary` iterations do not need the general one.
  SEAM_DEVICE void advance(int ordinary) {
    if constexpr (Stages::has_points)
      if (ordinary <= 0) return iterate<Form::general>();
    const int rounds = std::min(std::min(ordinary, tile().clear_iterations()) / unrolled,
                                ceil_div(tile().iterations_left(), unrolled));
    if (rounds > 0 && tile().sides() == 0)
      run_rounds<Form::open>(rounds);
    else if (rounds > 0 && (tile().sides() & ~side_normals) == 0 && tile().is_flush())
      run_rounds<Form::sides>(rounds);
    else
      iterate_at_walls();
  }

  SEAM_DEVICE void iterate_at_walls() {
    if constexpr (Plan::dims == 3 && Stages::has_confined_fields) {
      if (tile().sides() == 0) return iterate<Form::z_walls>();
      if (tile().sides() == y_faces && tile().clear_iterations() > 0) return iterate<Form::y_walls>();
    }
    iterate<Form::all_walls>();
  }

  template <Form F>
  SEAM_DEVICE void run_rounds(int rounds) {
    for (int round = 0; round < rounds; ++round) {
      SEAM_UNROLL
      for (int i = 0; i < unrolled; ++i) iterate<F>();
    }
  }

  template <Form F>
  SEAM_DEVICE void iterate() {
    traffic_.template receive<normals<F>>([&](auto field) SEAM_INLINED -> Patch& { return history<0, field>(); });
    static_for<Plan::levels>([&](auto before) SEAM_INLINED {
      constexpr int level = before + 1;
      constexpr int lag = Plan::pipeline.levels[level].lag;
      run_level<level, F>(lag);
      if constexpr (level == 1) traffic_.template refill<normals<F>>();
      send_finished<level, F>(lag);
    });
    age_histories<F>();
    traffic_.template turn<normals<F>>();
    rows_.template turn<Gpu>();
  }

  template <int Level, Form F>
  SEAM_DEVICE void run_level(int lag) {
    constexpr int stage = stage_of<Level>;
    AllWindows<Plan> windows;
    Stages::template for_each_use<stage, Role::read>([&](auto u) SEAM_INLINED { gather<Level, u>(windows); });
    Stages::template for_each_use<stage, Role::read>([&](auto u) SEAM_INLINED {
      post_rows<Level, u>();
      if constexpr (F != Form::open && Stages::template is_walled<u>) mirror<Level, u, F>(windows, lag);
    });
    static_for<Plan::patch_x * Plan::patch_y>([&](auto cell) SEAM_INLINED {
      const Index point = tile().origin(lag) + Plan::cell(cell);
      const auto outcome =
          evaluate<stage, normals<F>>(task_, WindowSource<Plan, cell>{windows}, point, repeat<Level>());
      keep<Level, F>(outcome, cell);
      if constexpr (Stages::reduces)
        if (tile().owns(lag, cell / Plan::vector_size) && task_.frame.counted.contains(point))
          reducer_.template add<stage>(outcome.terms);
    });
    if constexpr (F == Form::general && Stages::has_points)
      static_for<Plan::patch_y>([&](auto row) SEAM_INLINED { meet_points<Level, row>(lag); });
  }

  template <int Level, Form F>
  SEAM_DEVICE void keep(const Outcome<Stages>& outcome, int cell) {
    Stages::template for_each_use<stage_of<Level>, Role::write>([&](auto u) SEAM_INLINED {
      constexpr int field = Stages::template slot_of<u>;
      if constexpr (carries<F, field>) history<Level, field>()[cell] = outcome.fields[field];
    });
  }

  template <int Level, int Row>
  SEAM_DEVICE void meet_points(int lag) {
    if (repeat<Level>() >= task_.frame.repeats) return;
    const Index first = tile().origin(lag) + Plan::cell(Row * Plan::patch_x);
    const auto visit = [&](auto u, Index point, auto&& changed) SEAM_INLINED {
      Patch& made = history<Level, Stages::template slot_of<u>>();
      const int cell = Row * Plan::patch_x + point.x - first.x;
      // Registers cannot be indexed at run time.
      Real value = 0;
      SEAM_UNROLL
      for (int i = Row * Plan::patch_x; i < (Row + 1) * Plan::patch_x; ++i) value = i == cell ? made[i] : value;
      value = changed(value, tile().owns(lag, cell / Plan::vector_size) && task_.frame.box.contains(point));
      SEAM_UNROLL
      for (int i = Row * Plan::patch_x; i < (Row + 1) * Plan::patch_x; ++i) made[i] = i == cell ? value : made[i];
    };
    apply_points<stage_of<Level>>(task_, first, Plan::patch_x, repeat<Level>(), visit);
  }

  template <int Level, int Field, int Age = 0>
  SEAM_DEVICE Patch& history() {
    constexpr History planes = Plan::pipeline.levels[Level].made[Field];
    static_assert(Age < planes.planes, "seam::Points of a field needs a seam::Write of it in the same stage");
    return histories_[planes.first + Age];
  }

  /// This thread's patch of the field that use `U` reads, `Ahead` planes beyond the one that `Level` is making.
  template <int Level, int U, int Ahead>
  SEAM_DEVICE Patch& patch() {
    constexpr int field = Stages::template slot_of<U>;
    constexpr int source = Plan::pipeline.levels[Level].source[field];
    constexpr int age = Plan::pipeline.age(Level, field, Ahead);
    return history<source, field, age>();
  }

  template <int U, int Place>
  static constexpr Owner owner = owner_of(Window<U>::points[Place], Plan::shape.patch(), Plan::dims);

  template <int Level, int U>
  SEAM_DEVICE void gather(Window<U>& window) {
    static_for<Window<U>::size>([&](auto place) SEAM_INLINED {
      constexpr Owner from = owner<U, place>;
      if constexpr (from.warps != 0) {
        constexpr int slot = first_slot<Level, U> + Window<U>::shared.find({from.row, from.ahead});
        window.values[place] = rows_.read(slot, from);
      } else {
        window.values[place] = patch<Level, U, from.ahead>()[from.row * Plan::patch_x + from.column];
      }
      if constexpr (from.lanes != 0) window.values[place] = Gpu::template from_lane<from.lanes>(window.values[place]);
    });
  }

  /// Posts what other warps will gather in the next iteration, when this level is one plane further.
  template <int Level, int U>
  SEAM_DEVICE void post_rows() {
    static_for<Window<U>::shared.size>([&](auto i) SEAM_INLINED {
      constexpr SharedRow shared = Window<U>::shared.items[i];
      rows_.post(first_slot<Level, U> + i, patch<Level, U, shared.ahead + 1>(), shared.row);
    });
  }

  template <int Level, int U, Form F>
  SEAM_DEVICE void mirror(Window<U>& window, int lag) {
    const int step = task_.frame.steps_in(repeat<Level>());
    Index origin = tile().origin(lag);
    if constexpr (F == Form::general) Gpu::forget(origin.x), Gpu::forget(origin.y);
    apply_walls<Plan, U, normals<F>, F == Form::sides, F == Form::general>(
        window, task_.fields[Stages::template slot_of<U>].walls, task_.tiling.walls, origin, step);
    // Nothing needs the hidden values, and overwriting them saves holding the patch twice.
    static_for<Window<U>::size>([&](auto place) SEAM_INLINED {
      if constexpr (constexpr Owner from = owner<U, place>; from.is_self())
        patch<Level, U, from.ahead>()[from.row * Plan::patch_x + from.column] = window.values[place];
    });
  }

  /// The fields that this level is the last to write, if its repeat is the last of the leg, or the last one wanted.
  template <int Level, Form F>
  SEAM_DEVICE void send_finished(int lag) {
    constexpr int done = repeat_of<Level> + 1;
    if (done != (F == Form::general ? std::min(task_.frame.repeats - repeat<1>(), +repeats) : repeats)) return;
    Stages::template for_each_use<stage_of<Level>, Role::write>([&](auto u) SEAM_INLINED {
      constexpr int field = Stages::template slot_of<u>;
      if constexpr (Plan::pipeline.levels[done * Stages::count + 1].source[field] == Level && carries<F, field>)
        traffic_.template send<field>(history<Level, field>(), lag);
    });
  }

  template <Form F>
  SEAM_DEVICE void age_histories() {
    static_for<(Plan::levels + 1) * Stages::field_count>([&](auto n) SEAM_INLINED {
      constexpr int level = n / Stages::field_count;
      constexpr int field = n % Stages::field_count;
      constexpr int planes = carries<F, field> ? Plan::pipeline.levels[level].made[field].planes : 0;
      static_for<std::max(planes - 1, 0)>([&](auto i) SEAM_INLINED {
        constexpr int age = planes - 1 - i;
        history<level, field, age>() = history<level, field, age - 1>();
      });
    });
  }

  const Task& task_;
  Traffic<Plan, Gpu> traffic_;
  RowExchange<Plan> rows_;
  int thread_;
  Reducer<Stages> reducer_;
  /// With no gaps, since nvcc keeps no object of over 8 KiB in registers, however little of it is used. Left
  /// indeterminate, it would license the compiler to drop the first iterations' moves.
  std::array<Patch, Plan::pipeline.all_planes> histories_{};
};

}  // namespace seam::fused
