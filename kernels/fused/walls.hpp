// Walls inside a fused pass: before a stage runs, the points of its window that a wall hides are rewritten from their
// images, which the window also holds. Registers cannot be indexed at run time, so there is predicated code for each
// place where the wall can cross the window.
#pragma once

#include "seam/kernels/fused/window.hpp"
#include "seam/kernels/wall.hpp"

namespace seam::fused {

struct Reflection {
  int ghost = 0, image = 0;  // places in the window
};

/// The hidden points that the `live` cells of a patch read.
template <class Window>
constexpr auto reflections(const Footprint& footprint, const Box& live, int axis, const Mirror& mirror) {
  List<Reflection, Window::size> list;
  for (int ghost = 0; ghost < Window::size; ++ghost) {
    const Index point = Window::points[ghost];
    const int image = Window::place_of(point.with(axis, mirror.image(point[axis])));
    if (!mirror.hides(point[axis]) || image < 0) continue;
    bool is_read = false;
    for_each(live, [&](Index cell) { is_read = is_read || footprint.contains(point - cell); });
    if (is_read) list.push({ghost, image});
  }
  return list;
}

/// One wall, as it meets the window of use `U`. It lies between patches, or fewer than `Slack` cells before.
template <class Stages, int U, class Window, int Axis, int Side, int Slack>
struct WallCrossing {
  using Real = typename Stages::Real;
  static constexpr bool staggered = has(Stages::uses[U].id.staggered, Axis);

  /// A staggered field's last point lies on the high wall, so a stage is run there too.
  static constexpr int extra = has(staggered_axes(Stages::uses), Axis) ? 1 : 0;
  static constexpr Box patch{{}, Window::patch};

  // The faces, counted from the patch, at which the wall hides a point and leaves the patch one to update.
  static constexpr int first = Side == 0 ? Window::bounds.low[Axis] + (staggered ? 0 : 1) : 1 - extra;
  static constexpr int count = (Side == 0 ? Window::patch[Axis] : Window::bounds.high[Axis]) - first;

  static constexpr Box live(int face) {
    if (floor_mod(-face, Window::patch[Axis]) >= Slack) return {};
    return patch & (Side == 0 ? patch.with(Axis, face, patch.high[Axis]) : patch.with(Axis, 0, face + extra));
  }
  template <int Face>
  static constexpr auto list = reflections<Window>(Stages::uses[U].footprint, live(Face), Axis,
                                                   {Face, Side, staggered});

  static constexpr int total = []<int... I>(std::integer_sequence<int, I...>) {
    return (list<first + I>.size + ... + 0);
  }
  (std::make_integer_sequence<int, std::max(count, 0)>{});

  /// `face` is the wall's, counted from `origin`.
  template <bool Tabled>
  SEAM_DEVICE static void apply(Window& window, const Wall<Real>& wall, int face, Index origin, int step) {
    // A branch costs as much as a few dozen instructions that are predicated off.
    if ((Tabled || total > 24) && (face < first || face >= first + count)) return;
    static_for<count>([&](auto f) SEAM_INLINED {
      constexpr int here = first + f;
      static_for<list<here>.size>([&](auto i) SEAM_INLINED {
        constexpr Reflection reflection = list<here>.items[i];
        constexpr Index point = Window::points[reflection.ghost];
        constexpr int distance = Mirror{here, Side, staggered}.distance(point[Axis]);
        const Real term = Tabled ? wall.term(Axis, origin + point, step) : wall.uniform_term;
        if (face == here) window.values[reflection.ghost] = wall.ghost(window.values[reflection.image], distance, term);
      });
    });
  }
};

/// `faces` has the walls as its sides. `origin` is the patch's first cell; `step` counts from the start of the launch.
template <class Plan, int U, Axes Normals, bool Flush, bool Tabled, class Window>
SEAM_DEVICE void apply_walls(Window& window, const Walls<typename Plan::Real>& walls, const Box& faces, Index origin,
                             int step) {
  static_for<2 * Plan::dims>([&](auto wall) SEAM_INLINED {
    constexpr int axis = wall / 2;
    constexpr int side = wall % 2;
    constexpr int slack = !Flush ? Grid::far : axis == 0 && side == 1 ? Plan::vector_size : 1;
    using Crossing = WallCrossing<typename Plan::Stages, U, Window, axis, side, slack>;
    const int face = (side == 0 ? faces.low : faces.high)[axis] - origin[axis];
    if constexpr (has(Normals, axis) && Crossing::total > 0)
      Crossing::template apply<Tabled>(window, walls[axis][side], face, origin, step);
  });
}

}  // namespace seam::fused
