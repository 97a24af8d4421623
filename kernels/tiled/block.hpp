// The tiled kernel, for small 2D grids. They leave the fused kernel's pipeline with too few threads, each with a long
// chain of work. Here a block holds a whole tile in shared memory, and all its threads run each stage at once.
#pragma once

#include <vector>

#include "seam/kernels/chain.hpp"
#include "seam/kernels/fused/pipeline.hpp"
#include "seam/kernels/reducer.hpp"

namespace seam::tiled {

template <class Stages>
struct Shape {
  static constexpr int width = 64, threads = 512;
  static constexpr int rows_per_thread = Stages::field_count * sizeof(typename Stages::Real) <= 16 ? 8 : 4;
  static constexpr int height = threads / width * rows_per_thread;

  static constexpr fused::Pipeline pipeline(int repeats) {
    return fused::plan_pipeline(fused::demands_of(Stages::uses, 2), Stages::count, repeats, 2);
  }
  /// As many as spoil a quarter of a tile's height at most.
  static constexpr int repeats = [] {
    int count = Stages::count > fused::max_levels ? 0 : Stages::reduces ? 1 : fused::max_levels / Stages::count;
    for (; count > 0; --count) {
      const fused::Pipeline plan = pipeline(count);
      if (const Index rim = plan.below + plan.above; std::max(rim.x, rim.y) <= height / 4) break;
    }
    return count;
  }();
  static constexpr Index below = pipeline(repeats).below, above = pipeline(repeats).above;
  template <int Field>
  static constexpr bool is_loaded = pipeline(1).levels[0].made[Field].planes > 0;
  static constexpr Index useful = Index{width, height, 1} - below - above;
};

template <class Stages, class Gpu>
class Block {
  using Real = typename Stages::Real;
  using Size = Shape<Stages>;
  static constexpr int width = Size::width, area = width * Size::height, rows = Size::rows_per_thread;
  /// Lets the cells of the rim, whose results are not used, read within bounds.
  static constexpr int guard = (max_radius + 1) * width;

 public:
  static constexpr int threads = Size::threads, repeats = Size::repeats, most_legs = 1;
  static constexpr int resident_blocks = Stages::field_count * sizeof(Real) <= 32 ? 2 : 1;

  struct Task : Arguments<Stages> {
    Index tiles;

    std::int64_t blocks() const { return tiles.product(); }
  };
  using Shared = std::array<Real, guard + Stages::field_count * area + guard>;
  static constexpr std::size_t shared_bytes(int /*legs*/) { return sizeof(Shared); }

  SEAM_DEVICE Block(const Task& task, Shared& shared, unsigned block, int /*leg*/, int thread)
      : task_(task), values_(shared.data() + guard), thread_(thread) {
    constexpr Index useful = Size::useful;
    constexpr Index below = Size::below;
    constexpr Index above = Size::above;
    const Index corner = task.frame.box.low + unravel(block, task.tiles) * useful;
    written_ = Box{corner, corner + useful} & task.frame.box;
    needed_ = written_.grown(below, above) & task.frame.layout.box;
    tile_ = Box{{}, {width, Size::height, 1}}.shifted(corner - below);
    first_ = tile_.low + Index{thread % width, thread / width * rows, 0};
    const Grid& grid = task.frame.grid;
    SEAM_UNROLL
    for (int axis = 0; axis < 2; ++axis)
      if (grid.has_walls(axis) && (tile_.low[axis] <= 0 || tile_.high[axis] > grid.cells[axis])) walled_ |= 1U << axis;
    if constexpr (Stages::has_points)
      for (const Box& cluster : task.frame.points.clusters)
        has_points_ = has_points_ || !(cluster & Box{first_, first_ + Index{1, rows, 1}}).empty();
  }

  SEAM_DEVICE void sweep() {
    for_each_row([&](int row, Index point) SEAM_INLINED {
      static_for<Stages::field_count>([&](auto field) SEAM_INLINED {
        const auto* from = static_cast<const Real*>(task_.fields[field].from);
        if constexpr (Size::template is_loaded<field>)
          own(field, row) = needed_.contains(point) && exists<field>(point) ? from[offset<field>(point)] : 0;
      });
    });
    for (int repeat = 0; repeat < task_.frame.repeats; ++repeat)
      static_for<Stages::count>([&](auto stage) SEAM_INLINED { run_stage<stage>(repeat); });

    static_for<Stages::count>([&](auto stage) SEAM_INLINED { store<stage>(); });
    reducer_.template hand_in_by_warp<Gpu>(task_, thread_);
  }

 private:
  struct Source {
    const Real* cell;  // in the first field

    template <int U, class At>
    SEAM_POINTWISE Real read() const {
      return cell[Stages::template slot_of<U> * area + At::index().y * width + At::index().x];
    }
  };

  template <int Field>
  SEAM_DEVICE bool exists(Index point) const {
    constexpr int region = Stages::template layers_of_field<Field>;
    return region == everywhere || !task_.frame.core.spans(region, point[region]);
  }
  template <int Field>
  SEAM_DEVICE std::int64_t offset(Index point) const {
    return task_.frame.template offset<Stages::template layers_of_field<Field>>(point);
  }

  SEAM_DEVICE Real& at(int field, Index point) const {
    return values_[field * area + (point.y - tile_.low.y) * width + point.x - tile_.low.x];
  }
  SEAM_DEVICE Real& own(int field, int row) const {
    return values_[field * area + (thread_ / width * rows + row) * width + thread_ % width];
  }

  template <class Visit>
  SEAM_DEVICE void for_each_row(Visit&& visit) const {
    SEAM_UNROLL
    for (int row = 0; row < rows; ++row) visit(row, first_ + Index{0, row, 0});
  }

  template <int Stage>
  SEAM_DEVICE void run_stage(int repeat) {
    const Frame& frame = task_.frame;
    Gpu::sync_block();
    static_for<2>([&](auto axis) SEAM_INLINED {
      if (!has(walled_, axis)) return;
      Stages::template for_each_use<Stage, Role::read>([&](auto u) SEAM_INLINED {
        if constexpr (Stages::template is_walled<u>) fill_walls<u, axis>(repeat);
      });
      Gpu::sync_block();
    });

    const bool is_needed = !(needed_ & Box{first_, first_ + Index{1, rows, 1}}).empty();
    std::array<Outcome<Stages>, rows> outcomes{};
    if (is_needed)
      for_each_row([&](int row, Index point) SEAM_INLINED {
        outcomes[row] = evaluate<Stage, all_axes>(task_, Source{&own(0, row)}, point, repeat);
        if (Stages::reduces && (written_ & frame.counted).contains(point))
          reducer_.template add<Stage>(outcomes[row].terms);
      });
    Gpu::sync_block();
    Stages::template for_each_use<Stage, Role::write>([&](auto u) SEAM_INLINED {
      constexpr int field = Stages::template slot_of<u>;
      if (is_needed)
        for_each_row([&](int row, Index /*point*/) SEAM_INLINED { own(field, row) = outcomes[row].fields[field]; });
    });
    for (int row = 0; row < rows && has_points_; ++row)
      apply_points<Stage>(task_, first_ + Index{0, row, 0}, 1, repeat, [&](auto u, Index point, auto&& changed) {
        Real& value = own(Stages::template slot_of<u>, row);
        value = changed(value, written_.contains(point));
      });
  }

  /// Each of the two walls across `Axis` has half of the threads, and each line of ghosts along it a row of them.
  template <int U, int Axis>
  SEAM_DEVICE void fill_walls(int repeat) const {
    constexpr int field = Stages::template slot_of<U>;
    constexpr int lines = threads / 2 / width;
    constexpr bool staggered = has(Stages::uses[U].id.staggered, Axis);
    constexpr int deepest_below = Stages::uses[U].footprint.below[Axis] + (staggered ? 1 : 0);
    constexpr int deepest_above =
        Stages::uses[U].footprint.above[Axis] + (has(staggered_axes(Stages::uses), Axis) ? 1 : 0);
    const int side = thread_ / (threads / 2);
    const Mirror mirror{side * task_.frame.grid.cells[Axis], side, staggered};
    const Wall<Real>& wall = task_.fields[field].walls[Axis][side];
    for (int depth = thread_ / width % lines; depth < (side == 0 ? deepest_below : deepest_above); depth += lines) {
      const int place = side == 0 ? (staggered ? 0 : -1) - depth : mirror.face + depth;
      const Index ghost = tile_.low.with(1 - Axis, tile_.low[1 - Axis] + thread_ % width).with(Axis, place);
      const Index image = ghost.with(Axis, mirror.image(place));
      if (!tile_.contains(ghost) || !tile_.contains(image)) continue;
      const Real term = wall.term(Axis, ghost, repeat * task_.frame.steps_per_repeat);
      at(field, ghost) = wall.ghost(at(field, image), mirror.distance(place), term);
    }
  }

  template <int Stage>
  SEAM_DEVICE void store() const {
    Stages::template for_each_use<Stage, Role::write>([&](auto u) SEAM_INLINED {
      constexpr int field = Stages::template slot_of<u>;
      for_each_row([&](int row, Index point) SEAM_INLINED {
        if (written_.contains(point) && exists<field>(point))
          static_cast<Real*>(task_.fields[field].to)[offset<field>(point)] = own(field, row);
      });
    });
  }

  const Task& task_;
  Real* values_;  // by field, row and column
  int thread_;
  Box tile_, needed_, written_;
  Index first_;              // of this thread's column of cells
  Axes walled_ = 0;          // the normals of the walls that cross the tile
  bool has_points_ = false;  // among this thread's cells
  Reducer<Stages> reducer_;
};

/// The one variant, if the stages have one.
template <class Gpu, class Stages>
std::vector<FusedKernel> variants([[maybe_unused]] const Stages& stages) {
  if constexpr (Stages::dims == 2) {
    if constexpr (Shape<Stages>::repeats > 0) {
      using Kernel = Block<Stages, Gpu>;
      const auto launch = [stages](const Launch& launch, int /*planes_per_block*/, Stream stream) {
        Gpu::template launch<Kernel>({{stages, launch}, ceil_div(launch.frame.box.size(), Shape<Stages>::useful)}, 1,
                                     stream);
      };
      return {{.repeats = Shape<Stages>::repeats,
               .tile = {Shape<Stages>::useful},
               .shared_bytes = sizeof(typename Kernel::Shared),
               .launch = launch,
               .load = [] { return Gpu::template load<Kernel>(1); }}};
    }
  }
  return {};
}

}  // namespace seam::tiled
