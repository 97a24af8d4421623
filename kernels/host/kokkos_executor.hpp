// The CPU executor: Kokkos over slabs, and a plain loop along each row, which vectorises.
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

// NOLINTBEGIN(readability-non-const-parameter): they write through an atomic_ref
struct HostAtomics {
  static void raise(Word* word, Word key) {
    const std::atomic_ref shared(*word);
    for (Word seen = shared.load(); seen < key && !shared.compare_exchange_weak(seen, key);) {
    }
  }
  static void add(Word* word, Word amount) { std::atomic_ref(*word) += amount; }
};
// NOLINTEND(readability-non-const-parameter)

/// Reductions do not vectorise, so they take their terms afterwards, from a stretch that stays in the cache.
template <int Stage, Axes Near, class Stages>
void update_row(const Arguments<Stages>& __restrict arguments, Index first, int end) {
  constexpr int stretch = Stages::reduces ? 256 : std::numeric_limits<int>::max();
  std::array<typename Reducer<Stages>::Terms, Stages::reduces ? stretch : 0> terms;
  Reducer<Stages> reducer;
  while (first.x < end) {
    const std::int64_t offset = arguments.frame.layout.offset(first);
    const int length = std::min(int{stretch}, end - first.x);
    SEAM_INDEPENDENT
    for (int i = 0; i < length; ++i) {
      const auto own = update_in_memory<Stage, Near>(InMemory<Stages>{arguments, first + Index{i, 0, 0}, offset + i});
      if constexpr (Stages::reduces) terms[i] = own;
    }
    for (int i = 0; i < length && Stages::reduces; ++i)
      if (arguments.frame.counted.contains(first + Index{i, 0, 0})) reducer.template add<Stage>(terms[i]);
    first.x += length;
  }
  reducer.template hand_in<HostAtomics>(arguments);
}

template <int Stage, Axes Near, class Stages>
[[gnu::flatten, gnu::noinline]] void update_cells(const Arguments<Stages>& __restrict arguments, Box box) {
  for_each(box.row_starts(), [&](Index first) { update_row<Stage, Near>(arguments, first, box.high.x); });
}

template <int Stage, class Stages>
void update_slab(const Arguments<Stages>& arguments, const Box& slab) {
  const Box core = Stages::has_layers ? slab & arguments.frame.core : slab;
  update_cells<Stage, 0>(arguments, core);
  if constexpr (Stages::has_layers)
    for (const Box& layer : difference(slab, core)) update_cells<Stage, all_axes>(arguments, layer);
  for_each(slab.row_starts(), [&](Index first) { apply_points_in_memory<Stage>(arguments, first, slab.size().x); });
}

template <int Stage, class Stages>
StageKernel kokkos_kernel(const Stages& stages) {
  const auto launch = [stages](const Launch& launch, Stream /*stream*/) {
    if (launch.frame.is_stopped()) return;
    const Arguments<Stages> arguments(stages, launch);
    for_each_slab(launch.frame.box, [&](const Box& slab) { update_slab<Stage>(arguments, slab); });
  };
  return {launch, start_kokkos};
}

}  // namespace seam
