// The heat equation in 3D, on all GPUs.
#include <seam/seam.hpp>

using namespace seam;
using T = Field<"temperature">;

struct Diffuse {
  using Access = seam::Access<Read<T, star(1)>, Write<T>>;
  double rate;

  SEAM_POINTWISE void operator()(auto cell) const {
    const auto t = cell[T{}];
    const double around = t(-1_x) + t(1_x) + t(-1_y) + t(1_y) + t(-1_z) + t(1_z);
    cell.set(T{}, t() + rate * (around - 6 * t()));
  }
};

struct Heat {
  Sequence operator()(Setup<double, 3> setup) const {
    const double h = setup.spacing();
    const double k = setup.input()["diffusivity"].positive();
    const double dt = setup.time_step(h * h / (6 * k));
    return {setup.stages(Diffuse{k * dt / (h * h)})};
  }
};

int main(int argc, char** argv) { return run_program<Heat>(argc, argv, "heat"); }
