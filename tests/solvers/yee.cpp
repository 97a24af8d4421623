// Maxwell's equations in a vacuum on Yee's grid: six staggered fields, two stages and one-sided footprints.
#include "seam/simulation/solver.hpp"
#include "solvers/solvers.hpp"

namespace seam::test {
namespace yee {

using Ex = Field<"ex", x_edges>;
using Ey = Field<"ey", y_edges>;
using Ez = Field<"ez", z_edges>;
using Hx = Field<"hx", x_faces>;
using Hy = Field<"hy", y_faces>;
using Hz = Field<"hz", z_faces>;

/// Takes the curl of (X, Y, Z) from (U, V, W), with differences towards `Way`, which is 1 or -1.
template <class Real, int Way, class X, class Y, class Z, class U, class V, class W>
struct Curl {
  template <int A, int B>
  static constexpr Footprint across = offsets(Along<A, Way>{}, Along<B, Way>{});
  using Access = seam::Access<Read<X, across<1, 2>>, Read<Y, across<2, 0>>, Read<Z, across<0, 1>>, Read<U>, Read<V>,
                              Read<W>, Write<U>, Write<V>, Write<W>>;
  std::array<Real, 3> courant;

  template <int Axis, class F, class Cell>
  SEAM_POINTWISE Real change(const Cell& cell) const {
    if constexpr (Axis < Cell::dims) return courant[Axis] * (cell[F{}](Along<Axis, Way>{}) - cell[F{}]());
    return 0;
  }

  SEAM_POINTWISE void operator()(auto cell) const {
    cell.set(U{}, cell[U{}]() - (change<1, Z>(cell) - change<2, Y>(cell)));
    cell.set(V{}, cell[V{}]() - (change<2, X>(cell) - change<0, Z>(cell)));
    cell.set(W{}, cell[W{}]() - (change<0, Y>(cell) - change<1, X>(cell)));
  }
};

struct Physics {
  template <class Real, int Dims>
  Sequence operator()(Setup<Real, Dims> setup) const {
    const auto& h = setup.grid().spacing;
    const double dt = setup.time_step(1 / std::hypot(1 / h[0], 1 / h[1], Dims == 3 ? 1 / h[2] : 0));
    const std::array courant{Real(dt / h[0]), Real(dt / h[1]), Real(dt / h[2])};
    return {
        setup.stages(Curl<Real, 1, Ex, Ey, Ez, Hx, Hy, Hz>{courant}, Curl<Real, -1, Hx, Hy, Hz, Ex, Ey, Ez>{courant})};
  }
};

}  // namespace yee

Solver yee_solver() { return make_solver<yee::Physics, Setup<float, 3>, Setup<double, 2>>("yee"); }

}  // namespace seam::test
