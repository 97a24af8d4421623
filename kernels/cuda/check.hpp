#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

namespace seam {

/// Every CUDA call goes through here. `doing` completes "CUDA failed while ...".
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // or the next launch would report it again
  throw std::runtime_error(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
}

/// Grids are one-dimensional, since CUDA allows only 65,535 blocks along y and z.
template <class Arguments>
void launch_kernel(void (*kernel)(Arguments), std::int64_t blocks, dim3 threads, std::size_t shared_bytes, void* stream,
                   Arguments arguments) {
  if (blocks > std::numeric_limits<int>::max()) check(cudaErrorInvalidConfiguration, "launching over 2^31 blocks");
  void* parameter = &arguments;
  check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(static_cast<unsigned>(blocks)), threads,
                         &parameter, shared_bytes, static_cast<cudaStream_t>(stream)),
        "launching a kernel");
}

/// Loading a kernel lazily can wait for the whole GPU, and so deadlock with a message in flight.
template <class Arguments>
cudaFuncAttributes load_kernel(void (*kernel)(Arguments)) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(kernel)),
        "loading a kernel (is this GPU's architecture in CMAKE_CUDA_ARCHITECTURES?)");
  return attributes;
}

}  // namespace seam
