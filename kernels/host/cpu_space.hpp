// Where a part on the CPU runs its Kokkos kernels.
#pragma once

#include <Kokkos_Core.hpp>

namespace seam {

/// Each part has a thread, so each runs serially. In a Kokkos without that back end, parts take turns on all threads.
#ifdef KOKKOS_ENABLE_SERIAL
using CpuSpace = Kokkos::Serial;
#else
using CpuSpace = Kokkos::DefaultHostExecutionSpace;
#endif

/// The calling thread's.
const CpuSpace& cpu_space();

}  // namespace seam
