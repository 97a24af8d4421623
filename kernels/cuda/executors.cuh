// The CUDA executors: plain, with one launch a stage, and the fused and the tiled kernel.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "seam/kernels/chain.hpp"
#include "seam/kernels/cuda/check.hpp"
#include "seam/kernels/fused/variants.hpp"
#include "seam/kernels/tiled/block.hpp"
#include "seam/kernels/unfused.hpp"

namespace seam {

namespace fused {

template <class Block>
__global__ void __launch_bounds__(Block::threads, Block::resident_blocks)
    kernel(const __grid_constant__ typename Block::Task task) {
  extern __shared__ uint4 shared[];
  if (task.frame.is_stopped()) return;
  Block(task, *reinterpret_cast<typename Block::Shared*>(shared), blockIdx.x, threadIdx.x).sweep();
}

/// All that the fused and the tiled kernel ask of the hardware.
struct Cuda {
  /// The most shared memory that a block can have, on each architecture that is compiled for.
  static constexpr auto shared_limits = [] {
    std::array limits{__CUDA_ARCH_LIST__};
    for (int& arch : limits)
      arch = (arch == 750 ? 64 : arch == 800 || arch == 870 ? 163 : arch >= 900 && arch < 1200 ? 227 : 96) << 10;
    return limits;
  }();

  template <int Lanes, class Real>
  SEAM_DEVICE static Real from_lane(Real value) {
    return Lanes < 0 ? __shfl_up_sync(~0U, value, -Lanes) : __shfl_down_sync(~0U, value, Lanes);
  }
  SEAM_DEVICE static void sync_block() { __syncthreads(); }

  template <class Vector>
  SEAM_DEVICE static void start_copy(Vector* to_shared, const Vector* from_global) {
    __pipeline_memcpy_async(to_shared, from_global, sizeof(Vector));
  }
  SEAM_DEVICE static void end_copy_group() { __pipeline_commit(); }
  template <int Pending>
  SEAM_DEVICE static void await_copy_groups() {
    __pipeline_wait_prior(Pending);
  }

  /// In PTX, since the compiler would branch around the store, or take the vector apart.
  template <class Vector>
  SEAM_DEVICE static void store_if(bool wanted, Vector* to_global, const Vector& vector) {
    std::array<unsigned, 4> words{};
    memcpy(&words, &vector, sizeof vector);
#define SEAM_STORE(operands)                                                                                           \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global" operands "; }" ::"r"(int{wanted}), "l"(to_global), \
               "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]))
    if constexpr (sizeof vector == 16) SEAM_STORE(".v4.b32 [%1], {%2, %3, %4, %5}");
    if constexpr (sizeof vector == 8) SEAM_STORE(".v2.b32 [%1], {%2, %3}");
    if constexpr (sizeof vector == 4) SEAM_STORE(".b32 [%1], %2");
#undef SEAM_STORE
  }

  /// Stops the compiler from keeping all that follows from `value` in registers across iterations.
  SEAM_DEVICE static void forget(int& value) { asm volatile("" : "+r"(value)); }

  SEAM_DEVICE static void raise(Word* word, Word key) {
    if (key > __ldcg(word)) atomicMax(word, key);
  }
  SEAM_DEVICE static void add(Word* word, Word amount) { atomicAdd(word, amount); }

  template <class Block>
  static void launch(const typename Block::Task& task, Stream stream) {
    launch_kernel(kernel<Block>, task.blocks(), Block::threads, sizeof(typename Block::Shared), stream, task);
  }

  template <class Block>
  static int load() {
    // A few spilled words cost little, and library functions such as sin() need some stack. A deep kernel
    // can afford more, since the one that would take its place passes over memory at every step.
    constexpr std::size_t tolerated_stack = std::max(256, 64 * Block::repeats);
    constexpr int shared_bytes = sizeof(typename Block::Shared);
    if (load_kernel(kernel<Block>).localSizeBytes > tolerated_stack) return 0;
    check(cudaFuncSetAttribute(kernel<Block>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
          "reserving shared memory");
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel<Block>, Block::threads, shared_bytes),
          "asking for a kernel's occupancy");
    return blocks;
  }
};

}  // namespace fused

namespace plain {

/// A block's threads cover x and y; each walks a few points along the last axis.
template <int Dims>
constexpr Index block_points() {
  return Dims == 3 ? Index{64, 4, 4} : Index{256, 4, 1};
}

template <int Stage, class Stages>
__global__ void __launch_bounds__(256, 2) kernel(const __grid_constant__ Arguments<Stages> arguments) {
  constexpr Index size = block_points<Stages::dims>();
  constexpr int last = Stages::dims - 1;
  const Frame& frame = arguments.frame;
  const Index thread{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y), 0};
  Index point = frame.box.low + unravel(blockIdx.x, ceil_div(frame.box.size(), size)) * size + thread;
  if (frame.is_stopped()) return;
  Reducer<Stages> reducer;
  for (int i = 0; i < size[last] && frame.box.contains(point); ++i, ++point[last]) {
    const auto terms =
        update_in_memory<Stage, all_axes>(InMemory<Stages>{arguments, point, frame.layout.offset(point)});
    apply_points_in_memory<Stage>(arguments, point, 1);
    if (Stages::reduces && frame.counted.contains(point)) reducer.template add<Stage>(terms);
  }
  reducer.template hand_in_by_warp<fused::Cuda>(arguments, thread.x);
}

template <int Stage, class Stages>
StageKernel stage_kernel(const Stages& stages) {
  const auto launch = [stages](const Launch& launch, Stream stream) {
    constexpr Index size = block_points<Stages::dims>();
    launch_kernel(kernel<Stage, Stages>, ceil_div(launch.frame.box.size(), size).product(),
                  dim3(size.x, Stages::dims == 3 ? size.y : 1), 0, stream, Arguments<Stages>(stages, launch));
  };
  return {launch, [] { load_kernel(kernel<Stage, Stages>); }};
}

template <class Stages, int... Stage>
std::vector<StageKernel> stage_kernels(const Stages& stages, std::integer_sequence<int, Stage...> /*indices*/) {
  return {stage_kernel<Stage>(stages)...};
}

}  // namespace plain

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
