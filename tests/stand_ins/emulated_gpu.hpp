// Runs the fused kernel's own code on the CPU, a fibre for each thread. It is as unhelpful as a GPU may be: a warp runs
// alone up to the next barrier, a copy lands only when it is awaited, and shared memory starts as NaN.
#pragma once

#include <cstring>
#include <functional>
#include <vector>

#include "seam/kernels/fused/variants.hpp"
#include "seam/kernels/host/kokkos_executor.hpp"
#include "seam/kernels/tiled/block.hpp"

namespace seam {
namespace test {

struct EmulatedGpu : HostAtomics {
  static constexpr std::array shared_limits{227 << 10};

  template <int Lanes, class Value>
  static Value from_lane(Value value) {
    Word bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    bits = shuffle(bits, Lanes);
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }
  static void sync_block();

  template <class Vector>
  static void start_copy(Vector* to_shared, const Vector* from_global) {
    defer_copy(to_shared, from_global, sizeof(Vector));
  }
  static void end_copy_group();
  template <int Pending>
  static void await_copy_groups() {
    land_copies(Pending);
  }

  template <class Vector>
  static void store_if(bool wanted, Vector* to_global, const Vector& vector) {
    if (wanted) *to_global = vector;
  }
  static void forget(int& /*value*/) {}

  template <class Block>
  static void launch(const typename Block::Task& task, int legs, Stream /*stream*/) {
    if (task.frame.is_stopped()) return;
    struct alignas(128) Line {
      std::array<std::byte, 128> bytes;
    };
    std::vector<Line> memory(ceil_div(Block::shared_bytes(legs), sizeof(Line)));
    auto& shared = *reinterpret_cast<typename Block::Shared*>(memory.data());
    for (unsigned block = 0; block < task.blocks(); ++block) {
      std::memset(memory.data(), 0xFF, Block::shared_bytes(legs));
      run_block(legs * Block::threads, [&](int thread) {
        Block(task, shared, block, thread / Block::threads, thread % Block::threads).sweep();
      });
    }
  }
  template <class Block>
  static int load(int legs) {
    return Block::resident_blocks * Block::most_legs / legs;
  }

 private:
  static void run_block(int threads, const std::function<void(int)>& body);
  static Word shuffle(Word value, int lanes);
  static void defer_copy(void* to, const void* from, std::size_t bytes);
  static void land_copies(std::size_t pending_groups);
};

}  // namespace test

struct GpuExecutors {
  static void check_launch() {}

  template <class Stages>
  static void add_plain(Chain& chain, const Stages& /*stages*/) {
    chain.plain = chain.kokkos;
  }

  template <class Stages>
  static void add_fused(Chain& chain, [[maybe_unused]] const Stages& stages) {
    // Stages with many fields take long to compile, so they get one precision for each dimension.
    if constexpr (Stages::field_count <= 3 || (Stages::dims == 3) == (sizeof(typename Stages::Real) == 4)) {
      chain.fused = fused::variants<test::EmulatedGpu>(stages);
      chain.tiled = tiled::variants<test::EmulatedGpu>(stages);
    }
  }

  template <class Task>
  static void add_update(Update& update, const Task& /*task*/) {
    update.on_gpu = update.on_host;
  }
};

}  // namespace seam
