// The heat equation in 2D, by a Kokkos kernel. It runs on GPUs if Kokkos is built with CUDA.
#include <seam/kokkos.hpp>
#include <seam/seam.hpp>

using namespace seam;
using T = Field<"temperature">;

struct Diffuse {
  using Access = seam::Access<Read<T, star(1)>, Write<T>>;
  double rate;

  template <class Call>
  void operator()(const Call& call) const {
    const auto t = call.read(T{});
    const auto next = call.write(T{});
    const double r = rate;  // the kernel cannot reach `this`
    Kokkos::parallel_for(
        "diffuse", call.policy(), KOKKOS_LAMBDA(int i, int j) {
          next(i, j) = t(i, j) + r * (t(i - 1, j) + t(i + 1, j) + t(i, j - 1) + t(i, j + 1) - 4 * t(i, j));
        });
  }
};

struct Heat {
  Sequence operator()(Setup<double, 2> setup) const {
    const double area = std::pow(setup.spacing(), 2);
    return {setup.hand_written(InKokkos{Diffuse{setup.time_step(area / 4) / area}})};
  }
};

int main(int argc, char** argv) { return run_program<Heat>(argc, argv, "heat"); }
