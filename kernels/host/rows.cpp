#include "seam/kernels/host/rows.hpp"

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "seam/kernels/host/cpu_space.hpp"

namespace seam {

const CpuSpace& cpu_space() {
  // From Kokkos 4, threads that share an instance take turns.
#if KOKKOS_VERSION >= 40300 && defined(KOKKOS_ENABLE_SERIAL)
  thread_local const CpuSpace space = Kokkos::Experimental::partition_space(CpuSpace(), std::vector<int>{1}).front();
#else
  thread_local const CpuSpace space;
#endif
  return space;
}

void for_each_slab(const Box& box, const std::function<void(const Box&)>& visit) {
  if (box.empty()) return;
  const int axis = box.size().z > box.size().y ? 2 : 1;
  const std::int64_t thickness = box.size()[axis];
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): from Kokkos 4, it is not static
  const int slabs = std::min(box.size()[axis], cpu_space().concurrency());
  const auto start = [&](int slab) { return box.low[axis] + static_cast<int>(thickness * slab / slabs); };
  Kokkos::parallel_for("seam::rows", Kokkos::RangePolicy<CpuSpace, Kokkos::IndexType<int>>(cpu_space(), 0, slabs),
                       [&](int slab) { visit(box.with(axis, start(slab), start(slab + 1))); });
}

bool is_kokkos_started() { return Kokkos::is_initialized(); }

void start_kokkos() {
  if (is_kokkos_started()) return;
#ifdef KOKKOS_ENABLE_CUDA
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess)
    throw std::runtime_error("this build's Kokkos has CUDA, and cannot start without a GPU; run where there is one");
#endif
  // Its warnings are about binding OpenMP's threads, and parts have their own.
  std::string flag = "--kokkos-disable-warnings";
  std::array<char*, 2> flags{flag.data(), nullptr};
  int count = 1;
  Kokkos::initialize(count, flags.data());
  static_cast<void>(std::atexit([] { Kokkos::finalize(); }));
}

}  // namespace seam
