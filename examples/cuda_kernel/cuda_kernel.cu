// The heat equation in 2D, by a CUDA kernel.
#include <seam/seam.hpp>

using namespace seam;
using T = Field<"temperature">;

__global__ void diffuse(Values<const double> t, Values<double> next, Box box, double rate) {
  const int x = box.low.x + blockIdx.y * blockDim.x + threadIdx.x;
  const int y = box.low.y + blockIdx.x;
  if (x < box.high.x)
    next(x, y) = t(x, y) + rate * (t(x - 1, y) + t(x + 1, y) + t(x, y - 1) + t(x, y + 1) - 4 * t(x, y));
}

struct Diffuse {
  using Access = seam::Access<Read<T, star(1)>, Write<T>>;
  double rate;

  void on_gpu(const auto& call) const {
    const dim3 blocks(call.box().size().y, ceil_div(call.box().size().x, 256));
    diffuse<<<blocks, 256, 0, cudaStream_t(call.stream())>>>(call.read(T{}), call.write(T{}), call.box(), rate);
  }
};

struct Heat {
  Sequence operator()(Setup<double, 2> setup) const {
    const double area = std::pow(setup.spacing(), 2);
    return {setup.hand_written(Diffuse{setup.time_step(area / 4) / area})};
  }
};

int main(int argc, char** argv) { return run_program<Heat>(argc, argv, "heat"); }
