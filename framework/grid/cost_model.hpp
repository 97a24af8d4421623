// Predicts the time of a pass, to choose between splits. Only the ratios of its rates matter.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "seam/grid/halo_plan.hpp"

namespace seam {

/// In bytes a second, and seconds.
struct Rates {
  double memory = 0;  // within a device, reads and writes together
  double link = 0;
  double latency = 0;  // for each other device that sends to this one
};

/// Nominal figures: a data-centre GPU on PCIe 4, and one core that reaches the others through memory.
constexpr Rates gpu_rates{2e12, 25e9, 10e-6}, cpu_rates{20e9, 10e9, 10e-6};

struct Workload {
  std::vector<Reach> ghosts;  // by field; none for those that are exchanged only once
  Precision precision = Precision::f64;
  int arrays = 2;       // that a pass streams through memory, read or written
  Index tile{1, 1, 1};  // a part costs as if rounded up to whole tiles
  int warm_up = 0;      // planes that each tile sweeps in vain
  int devices = 1;
  Rates rates;
  std::vector<double> weights;  // the speed of each part's device; empty if all are equal
};

/// The time that the slowest device takes to compute its parts and receive their ghosts.
double predict_pass_seconds(const Split& split, const Workload& work);

/// The fastest of the candidates whose parts are as thick as `ghosts`, if any is.
std::optional<Split> choose_split(const Grid& grid, std::span<const Index> candidates, Index ghosts,
                                  const Workload& work);

/// How many planes each block of a fused kernel should sweep. Long sweeps waste less on warming up; short ones fill the
/// GPU's `resident` blocks more evenly.
int planes_per_block(std::int64_t tiles, int planes, int warm_up, int resident, int dims);

}  // namespace seam
