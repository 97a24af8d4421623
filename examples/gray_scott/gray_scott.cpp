// Two chemicals that diffuse and react, U + 2V -> 3V, while U is fed and V is drained.
#include <seam/seam.hpp>

using namespace seam;
using U = Field<"u">;
using V = Field<"v">;

template <class Real>
struct React {
  using Access = seam::Access<Read<U, star(1)>, Read<V, star(1)>, Write<U>, Write<V>>;
  Real spread_u, spread_v, feed, kill, dt;

  SEAM_POINTWISE static Real laplacian(auto f) { return f(-1_x) + f(1_x) + f(-1_y) + f(1_y) - 4 * f(); }

  SEAM_POINTWISE void operator()(auto cell) const {
    const auto u = cell[U{}];
    const auto v = cell[V{}];
    const Real reaction = u() * v() * v();
    cell.set(U{}, u() + dt * (spread_u * laplacian(u) - reaction + feed * (1 - u())));
    cell.set(V{}, v() + dt * (spread_v * laplacian(v) + reaction - (feed + kill) * v()));
  }
};

struct GrayScott {
  template <class Real>
  Sequence operator()(Setup<Real, 2> setup) const {
    const Entry input = setup.input();
    const double area = std::pow(setup.spacing(), 2);
    const Real spread_u = input["diffusivity_u"].positive() / area;
    const Real spread_v = input["diffusivity_v"].positive() / area;
    const Real feed = input["feed"].positive();
    const Real kill = input["kill"].positive();
    const Real dt = setup.time_step(1 / (4 * std::max(spread_u, spread_v) + 0.5));  // the reaction adds a rate below 1
    return {setup.stages(React<Real>{spread_u, spread_v, feed, kill, dt})};
  }
};

int main(int argc, char** argv) { return run_program<GrayScott>(argc, argv, "gray_scott"); }
