#include "seam/kernels/host/rows.hpp"

#include <Kokkos_Core.hpp>
#include <cstdlib>

namespace seam {
namespace {

// Each part has a thread, so each runs serially. From Kokkos 4, threads that share an instance take turns.
Kokkos::Serial own_space() {
#if KOKKOS_VERSION >= 40300
  return Kokkos::Experimental::partition_space(Kokkos::Serial(), std::vector<int>{1}).front();
#else
  return {};
#endif
}

}  // namespace

void for_each_row(const Box& box, const std::function<void(Index)>& row) {
  if (box.empty()) return;
  thread_local const Kokkos::Serial space = own_space();
  const Index rows = box.size().with(0, 1);
  const Kokkos::RangePolicy<Kokkos::Serial, Kokkos::IndexType<std::int64_t>> policy(space, 0, rows.product());
  Kokkos::parallel_for("seam::rows", policy, [&](std::int64_t n) { row(box.low + unravel(n, rows)); });
}

void start_kokkos() {
  if (Kokkos::is_initialized()) return;
  Kokkos::initialize();
  static_cast<void>(std::atexit([] { Kokkos::finalize(); }));
}

}  // namespace seam
