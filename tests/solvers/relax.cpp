// Implicit diffusion, u - a * (sum of second differences of u) = old. Each step loops until its residual is small.
#include "seam/simulation/solver.hpp"
#include "solvers/solvers.hpp"

namespace seam::test {
namespace relax {

using U = Field<"u">;
using Old = Field<"old">;
using Change = Maximum<"change">;

struct Remember {
  using Access = seam::Access<Read<U>, Write<Old>>;

  SEAM_POINTWISE void operator()(auto cell) const { cell.set(Old{}, cell[U{}]()); }
};

template <class Real>
struct Jacobi {
  using Access = seam::Access<Read<U, star(1)>, Read<Old>, Write<U>>;
  Real a, per_diagonal;

  SEAM_POINTWISE Real next(auto cell) const {
    Real sum = cell[Old{}]();
    for_each_axis(cell, [&](auto /*axis*/, auto step) { sum = fma(a, cell[U{}](-step) + cell[U{}](step), sum); });
    return sum * per_diagonal;
  }
  SEAM_POINTWISE void operator()(auto cell) const { cell.set(U{}, next(cell)); }
};

template <class Real>
struct MeasuredJacobi {
  using Access = typename Jacobi<Real>::Access::template And<Reduce<Change>>;
  Jacobi<Real> jacobi;

  SEAM_POINTWISE void operator()(auto cell) const {
    const Real next = jacobi.next(cell);
    cell.reduce(Change{}, std::abs(next - cell[U{}]()));
    cell.set(U{}, next);
  }
};

struct Physics {
  template <class Real, int Dims>
  Sequence operator()(Setup<Real, Dims> setup) const {
    constexpr Real a = 0.25;
    const Jacobi<Real> jacobi{a, 1 / (1 + 2 * Dims * a)};
    setup.template give<Old>();
    return {setup.stages(Remember{}),
            until_below<Change>(setup.input()["tolerance"].positive(), 20,
                                {repeat(4, {setup.stages(jacobi)}), setup.stages(MeasuredJacobi<Real>{jacobi})})};
  }
};

}  // namespace relax

Solver relax_solver() { return make_solver<relax::Physics, Setup<double, 3>, Setup<float, 2>>("relax"); }

}  // namespace seam::test
