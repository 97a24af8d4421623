// The CUDA executors: plain, with one launch a stage, and the fused and the tiled kernel.
#pragma once

#include "seam/kernels/cuda/plain.cuh"
#include "seam/kernels/fused/variants.hpp"
#include "seam/kernels/tiled/block.hpp"

namespace seam {

template <class Task>
__global__ void update_kernel(const __grid_constant__ Task task) {
  task.run();
}

struct GpuExecutors {
  static void check_launch() { check(cudaGetLastError(), "launching a hand-written kernel"); }

  template <class Stages>
  static void add_plain(Chain& chain, const Stages& stages) {
    chain.plain = plain::stage_kernels(stages, std::make_integer_sequence<int, Stages::count>{});
  }

  template <class Stages>
  static void add_fused(Chain& chain, const Stages& stages) {
    chain.fused = fused::variants<fused::Cuda>(stages);
    chain.tiled = tiled::variants<fused::Cuda>(stages);
  }

  template <class Task>
  static void add_update(Update& update, const Task& task) {
    update.on_gpu.launch = [task](std::span<ScalarCell* const> cells, const std::int64_t* stop, Stream stream) {
      launch_kernel(update_kernel<Task>, 1, 1, 0, stream, task.on(cells, stop));
    };
    update.on_gpu.load = [] { load_kernel(update_kernel<Task>); };
  }
};

}  // namespace seam
