// The fused and the tiled kernel on a real GPU.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "seam/kernels/cuda/check.hpp"
#include "seam/kernels/launch.hpp"

namespace seam::fused {

template <class Block>
__global__ void __launch_bounds__(Block::threads* Block::most_legs, Block::resident_blocks)
    kernel(const __grid_constant__ typename Block::Task task) {
  extern __shared__ __align__(128) uint4 shared[];
  if (task.frame.is_stopped()) return;
  // The shuffle tells the compiler that a warp does not diverge by it.
  const int leg = Block::most_legs == 1 ? 0 : __shfl_sync(~0U, threadIdx.y, 0);
  Block(task, *reinterpret_cast<typename Block::Shared*>(shared), blockIdx.x, leg, threadIdx.x).sweep();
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
  static void launch(const typename Block::Task& task, int legs, Stream stream) {
    launch_kernel(kernel<Block>, task.blocks(), dim3(Block::threads, legs), Block::shared_bytes(legs), stream, task);
  }

  template <class Block>
  static int load(int legs) {
    // A few spilled words cost little, and library functions such as sin() need some stack. A deep kernel
    // can afford more, since the one that would take its place passes over memory at every step.
    constexpr std::size_t tolerated_stack = std::max(256, 64 * Block::repeats);
    const auto shared_bytes = static_cast<int>(Block::shared_bytes(legs));
    const cudaFuncAttributes attributes = load_kernel(kernel<Block>);
    if (attributes.localSizeBytes > tolerated_stack) return 0;
    check(cudaFuncSetAttribute(kernel<Block>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               std::max(shared_bytes, attributes.maxDynamicSharedSizeBytes)),
          "reserving shared memory");
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel<Block>, legs * Block::threads, shared_bytes),
          "asking for a kernel's occupancy");
    return blocks;
  }
};

}  // namespace seam::fused
