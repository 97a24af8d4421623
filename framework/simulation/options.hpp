// How the work is cut: the keys of [run]. None of them changes a result.
#pragma once

#include <map>
#include <optional>

#include "seam/input/input.hpp"
#include "seam/simulation/carrier.hpp"
#include "seam/timing/timeline.hpp"

namespace seam {

enum class Executor { kokkos, plain, fused, tiled };
constexpr std::array<std::string_view, 4> executor_names{"kokkos", "plain", "fused", "tiled"};

/// A value that the user gave, or none for `auto`.
template <class Value>
struct Choice : std::optional<Value> {
  Origin origin;
};

struct Options {
  static constexpr int max_parts = 1 << 16, max_fuse = 64;

  Choice<int> parts, fuse;
  Choice<std::vector<int>> split;
  Choice<bool> overlap, graphs;
  Choice<TransportKind> transport;
  Choice<Executor> executor;
  Choice<std::size_t> shared_bytes;  // a cap on a block's shared memory, or on a CPU tile's cache
  Choice<std::vector<double>> weights;
  Choice<double> timeout;
  Choice<Carrier> link;  // to emulate
  Timing timing = Timing::sampled;

  // The rest is what a command has found out.
  std::map<const Device*, double> shares;  // of the work, if they are not equal and no weights are given
  std::function<Carrier(const DeviceInfo& from, const DeviceInfo& to)> carrier;  // else it is guessed
  std::optional<double> cell_step_seconds;                                       // on a GPU, if that is given
  bool is_supposed = false;  // the devices only stand for another machine's
};

Options read_options(const Entry& run);

/// Reads [2, 4], a single number, or a text such as "2x4" or "2,4".
std::vector<int> read_numbers(const Entry& entry, int least, std::string_view remedy);

}  // namespace seam
