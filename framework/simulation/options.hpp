// How the work is cut: the keys of [run]. None of them changes a result.
#pragma once

#include <optional>

#include "seam/input/input.hpp"
#include "seam/transport/transport.hpp"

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
  Choice<bool> overlap;
  Choice<TransportKind> transport;
  Choice<Executor> executor;
  Choice<std::size_t> shared_bytes;  // a cap on what a block may use
  Choice<std::vector<double>> weights;
};

Options read_options(const Entry& run);

struct DeviceChoice {
  Devices devices;
  std::string why_cpu;  // empty on GPUs

  /// What all of them have free together.
  std::size_t free_bytes() const;
};

/// CPU threads come one for each part, or else for each hardware thread.
DeviceChoice choose_devices(const Entry& devices, const Options& options);

}  // namespace seam
