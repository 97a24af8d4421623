// Incompressible flow by Chorin's projection on a staggered grid: each step solves for the pressure.
#include <seam/seam.hpp>
#include <seam/solvers/poisson/poisson.hpp>

using namespace seam;
using U = Field<"u", x_faces>;
using V = Field<"v", y_faces>;
using Pressure = Field<"pressure">;
using Divergence = Field<"divergence">;

struct Predict {
  using Access =
      seam::Access<Read<U, star(1) | offsets(1_x - 1_y)>, Read<V, star(1) | offsets(1_y - 1_x)>, Write<U>, Write<V>>;
  double carry, spread;  // dt / h, and viscosity dt / h^2

  /// The component `a` points `along` one axis, and `b` points `across` it.
  SEAM_POINTWISE double next(auto a, auto b, auto along, auto across) const {
    const double ahead = a() + a(along);
    const double behind = a(-along) + a();
    const double above = (a() + a(across)) * (b(across - along) + b(across));
    const double below = (a(-across) + a()) * (b(-along) + b());
    const double laplacian = a(-along) + a(along) + a(-across) + a(across) - 4 * a();
    return a() - carry * (ahead * ahead - behind * behind + above - below) / 4 + spread * laplacian;
  }

  SEAM_POINTWISE void operator()(auto cell) const {
    cell.set(U{}, next(cell[U{}], cell[V{}], 1_x, 1_y));
    cell.set(V{}, next(cell[V{}], cell[U{}], 1_y, 1_x));
  }
};

struct Diverge {
  using Access = seam::Access<Read<U, offsets(1_x)>, Read<V, offsets(1_y)>, Write<Divergence>>;
  double scale;  // 1 / (h dt)

  SEAM_POINTWISE void operator()(auto cell) const {
    cell.set(Divergence{}, scale * (cell[U{}](1_x) - cell[U{}]() + cell[V{}](1_y) - cell[V{}]()));
  }
};

struct Project {
  using Access = seam::Access<Read<Pressure, offsets(-1_x, -1_y)>, Read<U>, Read<V>, Write<U>, Write<V>>;
  double carry;

  SEAM_POINTWISE void operator()(auto cell) const {
    const auto p = cell[Pressure{}];
    cell.set(U{}, cell[U{}]() - carry * (p() - p(-1_x)));
    cell.set(V{}, cell[V{}]() - carry * (p() - p(-1_y)));
  }
};

struct Cavity {
  Sequence operator()(Setup<double, 2> setup) const {
    const double h = setup.spacing();
    const double viscosity = setup.input()["viscosity"].positive();
    const double speed = setup.input()["top_speed"].positive();
    const double dt = setup.time_step(std::min(h * h / (4 * viscosity), 2 * viscosity / (speed * speed)));
    const poisson::Goal goal{.tolerance = setup.input()["tolerance"].positive(), .most_iterations = 100'000};
    setup.give<Divergence>();
    setup.show<poisson::Iterations>();
    return {setup.plain_stages(Predict{dt / h, viscosity * dt / (h * h)}, Diverge{1 / (h * dt)}),
            repeat(1, poisson::conjugate_gradients<Pressure, Divergence>(setup, goal)),
            setup.plain_stages(Project{dt / h})};
  }
};

int main(int argc, char** argv) { return run_program<Cavity>(argc, argv, "cavity"); }
