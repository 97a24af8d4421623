// Predicts the time of a step. `auto` chooses by it, and `seam predict` reports it. On one device, a pass takes
//
//     without overlap:  sweeps + pack + link + unpack
//     with overlap:     sweeps up to the shell + pack + the longer of the interior and the link + unpack
//
// and all devices keep the pace of the slowest.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "seam/grid/halo_plan.hpp"
#include "seam/grid/link_speed.hpp"
#include "seam/kernels/tile_shape.hpp"

namespace seam {

struct DeviceRates {
  double memory = 0;  // bytes a second, reads and writes together
  double launch = 0;  // seconds that any kernel or copy takes
  double signal = 0;  // seconds from a post to the end of its wait
};

/// Nominal figures, for a data-centre GPU and for one core.
constexpr DeviceRates gpu_rates{2.6e12, 2.5e-6, 4e-6}, cpu_rates{20e9, 1e-6, 10e-6};

/// How parcels get from one device to another.
struct Path {
  LinkSpeed speed;
  bool is_packed = false;  // before the transfer, and not by it
  bool is_joint = true;    // one launch carries all such parcels of a device
  bool can_hide = false;   // it leaves the device free to compute
};

/// From the sender's arrays to the receiver's inbox.
double parcel_seconds(const Path& path, double bytes, const DeviceRates& rates);

struct SweepWork {
  Reach margin;
  double cell_seconds = 0;  // for each cell swept, while the device is full
  TileShape tile{};         // a launch costs whole tiles
  int warm_up = 0;          // planes that each tile sweeps in vain
  int resident = 0;         // tiles that the device works on at once; 0 if it works cell by cell
};

struct PassWork {
  double count = 1;  // in a step
  std::vector<SweepWork> sweeps;
  std::vector<Reach> ghosts;  // by field; none for those that it does not exchange
};

struct Workload {
  std::vector<PassWork> passes;
  Precision precision = Precision::f64;
  Index ghost_width;
  bool overlap = false;
  int devices = 1;
  DeviceRates rates;
  double sweep_launch = 0;  // seconds that a sweep takes beyond its cells
  /// By devices. None if the messages go straight from part to part.
  std::function<std::optional<Path>(int from, int to, bool overlap)> path;
  bool carries_own = false;     // what a part sends to itself takes the path too
  std::vector<double> weights;  // the speed of each part's device; empty if all are equal

  /// With kernels that take `factor` times as long.
  Workload slowed(double factor) const;
};

/// In seconds, as the ledger would book them.
struct StepTime {
  double compute = 0, halo = 0, link = 0, imbalance = 0, hidden_link = 0;

  double total() const { return compute + halo + link + imbalance; }
};

/// By device.
std::vector<StepTime> predict_step(const Split& split, const Workload& work);

struct SplitChoice {
  Split split;
  double step_seconds;
};

/// The fastest of the candidates whose parts are as thick as the ghosts, if any is. Of very many parts it looks at a
/// few.
std::optional<SplitChoice> choose_split(const Grid& grid, std::span<const Index> candidates, const Workload& work);

/// How many planes each block of a fused kernel should sweep. Long sweeps waste less on warming up; short ones fill the
/// GPU's `resident` blocks more evenly.
int planes_per_block(std::int64_t tiles, int planes, int warm_up, int resident, int dims);

}  // namespace seam
