// A weighted mean of 27 points, or 9 in 2D. No two weights are equal, so a mix-up of directions shows.
#include "seam/simulation/solver.hpp"
#include "seam/solvers/bench/bench.hpp"

namespace seam {
namespace box_mean {

using U = Field<"u">;

template <class Real, int Dims>
struct Mean {
  using Access = seam::Access<Read<U, box(1)>, Write<U>>;

  SEAM_POINTWISE void operator()(auto cell) const {
    constexpr int count = Dims == 3 ? 27 : 9;
    Real sum = 0;
    static_for<count>([&](auto n) {
      constexpr Real weight = Real(2 * (n + 1)) / (count * (count + 1));
      sum = fma(weight, cell[U{}](Offset < n % 3 - 1, n / 3 % 3 - 1, Dims == 3 ? n / 9 - 1 : 0 > {}), sum);
    });
    cell.set(U{}, sum);
  }
};

struct Physics {
  template <class Real, int Dims>
  Sequence operator()(Setup<Real, Dims> setup) const {
    return {setup.stages(Mean<Real, Dims>{})};
  }
};

}  // namespace box_mean

Solver box_solver() { return make_solver<box_mean::Physics, Setup<double, 3>, Setup<float, 2>>("box"); }

}  // namespace seam
