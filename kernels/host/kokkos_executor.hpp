// The CPU executor: Kokkos over rows, and a plain loop along each, which vectorises.
#pragma once

#include <atomic>

#include "seam/kernels/chain.hpp"
#include "seam/kernels/host/rows.hpp"
#include "seam/kernels/unfused.hpp"

// No stage writes an array that it reads.
#if defined(__clang__)
#define SEAM_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__CUDA_ARCH__)
#define SEAM_INDEPENDENT
#else
#define SEAM_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace seam {

inline void raise_maximum(MaximumKey& maximum, MaximumKey key) {
  const std::atomic_ref shared(maximum);
  for (MaximumKey seen = shared.load(); seen < key && !shared.compare_exchange_weak(seen, key);) {
  }
}

template <int Stage, class Stages>
[[gnu::flatten]] void update_row(const Arguments<Stages>& shared, Index first) {
  const Arguments<Stages> arguments = shared;  // a local copy cannot alias the fields, so it stays in registers
  const std::int64_t offset = arguments.frame.layout.offset(first);
  const int length = arguments.frame.box.size().x;
  MaximumKey maximum = 0;
  SEAM_INDEPENDENT
  for (int i = 0; i < length; ++i) {
    const MaximumKey key = update_in_memory<Stage>(arguments, first + Index{i, 0, 0}, offset + i);
    if constexpr (Stages::reduces) maximum = std::max(maximum, key);
  }
  if constexpr (Stages::reduces) raise_maximum(*arguments.frame.maximum, maximum);
}

template <int Stage, class Stages>
StageKernel kokkos_kernel(const Stages& stages) {
  return {[stages](const Launch& launch, Stream /*stream*/) {
    const Arguments<Stages> arguments(stages, launch);
    for_each_row(launch.frame.box, [&](Index first) { update_row<Stage>(arguments, first); });
  }};
}

}  // namespace seam
