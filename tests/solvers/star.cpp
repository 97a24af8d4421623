// The wave equation to eighth order in space: a star of radius 4, and a stage that writes two fields.
#include "seam/simulation/solver.hpp"
#include "solvers/solvers.hpp"

namespace seam::test {
namespace wide_star {

using U = Field<"u">;
using Velocity = Field<"velocity">;

template <class Real>
struct Leap {
  using Access = seam::Access<Read<U, star(4)>, Read<Velocity>, Write<U>, Write<Velocity>>;
  std::array<Real, 3> rate;  // dt / h^2
  Real dt;

  SEAM_POINTWISE void operator()(auto cell) const {
    const auto u = cell[U{}];
    Real velocity = cell[Velocity{}]();
    for_each_axis(cell, [&](auto axis, auto /*step*/) {
      Real sum = Real(-205.0 / 72) * u();
      static_for<4>([&](auto i) {
        constexpr Real weight = std::array{8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560}[i];
        constexpr Along<decltype(axis)::value, i + 1> away;
        sum = fma(weight, u(-away) + u(away), sum);
      });
      velocity = fma(rate[axis], sum, velocity);
    });
    cell.set(Velocity{}, velocity);
    cell.set(U{}, fma(dt, velocity, u()));
  }
};

struct Physics {
  template <class Real, int Dims>
  Sequence operator()(Setup<Real, Dims> setup) const {
    const auto& h = setup.grid().spacing;
    const double dt = setup.time_step(0.75 / std::hypot(1 / h[0], 1 / h[1], Dims == 3 ? 1 / h[2] : 0));
    const auto rate = [&](int axis) { return Real(dt / h[axis] / h[axis]); };
    return {setup.stages(Leap<Real>{{rate(0), rate(1), rate(2)}, Real(dt)})};
  }
};

}  // namespace wide_star

Solver star_solver() { return make_solver<wide_star::Physics, Setup<float, 3>, Setup<double, 2>>("star"); }

}  // namespace seam::test
