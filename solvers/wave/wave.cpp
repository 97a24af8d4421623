#include "seam/solvers/solvers.hpp"
#include "seam/solvers/wave/stages.hpp"

namespace seam {
namespace wave {

enum class Side { absorbing, free, rigid };

/// Sets the walls and the layers, whose damping grows with the square of the depth.
template <int Dims>
void set_sides(SetupBase& setup, double fastest, double dt) {
  const Entry thickness = setup.input()["absorbing_cells"];
  const auto sides = setup.sides(R"("absorbing", "free" or "rigid")", [](const Entry& entry) {
    return static_cast<Side>(entry.choice(std::array<std::string_view, 4>{"absorbing", "free", "rigid", "periodic"}));
  });
  const int cells = thickness ? static_cast<int>(thickness.integer(10, 1 << 20)) : 40;
  static_for<Dims>([&](auto axis) {
    for (const int side : {0, 1}) {
      const WallSetting wall{.odd = sides[axis][side] != Side::rigid};
      setup.wall<Pressure>(axis, side, wall), setup.wall<Change>(axis, side, wall);
      if (sides[axis][side] == Side::absorbing) setup.layer(axis, side, cells, thickness.origin());
    }
    constexpr double echo = 1e-3;  // that comes back from behind the layer; a steeper ramp reflects more itself
    const double length = cells * setup.grid().spacing[axis];
    const double greatest = -1.5 * std::log(echo) / length;  // damping over the speed
    setup.profile<Decay<axis>>([=](const Grid& grid, int index) {
      return std::exp(-greatest * std::pow(grid.depth_in_layers(axis, index + 0.5), 2) * fastest * dt);
    });
    setup.profile<Lift<axis>>([=](const Grid& grid, int index) {
      constexpr double share = 0.9;  // of the damping's slope; all of it would leave a mode that never fades
      return share * 2 * greatest / length * grid.depth_in_layers(axis, index + 0.5) * dt * dt;
    });
  });
}

template <int Radius, class Real, int Dims>
Sequence step_of_order(Setup<Real, Dims>& setup) {
  setup.template initial<Pressure>();
  const Formula velocity = setup.formula(setup.input()["velocity"]);
  setup.template give<Velocity>(velocity), setup.template give<Change>();

  const double fastest = setup.positive_range_of(velocity).greatest;
  double stiffness = 0;  // of the shortest wave
  for (int axis = 0; axis < Dims; ++axis)
    for (int distance = 1; distance <= Radius; distance += 2)
      stiffness += 4 * second_difference(Radius, distance) * std::pow(setup.grid().spacing[axis], -2);
  const double dt = setup.time_step(2 / (fastest * std::sqrt(stiffness)));

  set_sides<Dims>(setup, fastest, dt);
  const auto gain = [dt, c = velocity.sampler(setup.grid())](Index cell) { return std::pow(c(cell, 0) * dt, 2); };
  setup.points({.radius = 4, .recorded = {Pressure::id.name}, .feeds = [gain](const Entry& /*source*/) {
                  return std::vector<Feed>{{Pressure::id.name, gain}, {Change::id.name, gain}};
                }});

  const Acceleration<Real, Radius> acceleration(setup.grid(), dt);
  setup.at_start({setup.plain_stages(Release<Real, Radius>{acceleration})});
  return {setup.stages(Leap<Real, Dims, Radius>{acceleration})};
}

struct Physics {
  template <class Real, int Dims>
  Sequence operator()(Setup<Real, Dims> setup) const {
    const Entry order = setup.input()["order"];
    setup.input().allow_only({"velocity", "absorbing_cells"});
    if (!order || order.number() == 8) return step_of_order<4>(setup);
    if (order.number() == 4) return step_of_order<2>(setup);
    if (order.number() != 2) order.refuse("use 2, 4 or 8");
    return step_of_order<1>(setup);
  }
};

}  // namespace wave

Solver wave_solver() { return make_solver<wave::Physics>("wave"); }

}  // namespace seam
