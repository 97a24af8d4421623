#include <cuda/atomic>

#include "seam/kernels/cuda/check.hpp"
#include "seam/kernels/cuda/flags.hpp"

namespace seam {
namespace {

__global__ void flags_kernel(const __grid_constant__ FlagBatch batch) {
  const int lane = static_cast<int>(threadIdx.x);
  const FlagBatch::Entry entry = batch.entries[lane];
  const std::int64_t value = entry.value + (batch.later != nullptr ? *batch.later : 0);
  using Shared = cuda::atomic_ref<std::int64_t, cuda::thread_scope_system>;
  if (lane < batch.posts) Shared(*entry.flag).store(value, cuda::memory_order_release);
  __syncwarp();
  if (lane >= batch.posts && lane < batch.count)
    while (Shared(*entry.flag).load(cuda::memory_order_acquire) < value) {
    }
}

}  // namespace

void load_flags_kernel() { load_kernel(flags_kernel); }

void launch_flags_kernel(const FlagBatch& batch, void* stream) {
  launch_kernel(flags_kernel, 1, batch.entries.size(), 0, stream, batch);
}

}  // namespace seam
