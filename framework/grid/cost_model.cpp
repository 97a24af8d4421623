#include "seam/grid/cost_model.hpp"

#include <limits>
#include <set>

namespace seam {

double predict_pass_seconds(const Split& split, const Workload& work) {
  const auto bytes = [&](Index size) { return static_cast<double>(size.product() * size_of(work.precision)); };
  const auto device = [&](int part) { return device_of(part, split.parts(), work.devices); };
  // Memory moves in lines, so a face that is thin along x costs more to copy than its size says.
  const Index line{128 / static_cast<int>(size_of(work.precision)), 1, 1};

  std::vector<double> seconds(work.devices);
  std::set<std::pair<int, int>> links;
  for (int part = 0; part < split.parts(); ++part) {
    Index swept = ceil_div(split.box(part).size(), work.tile) * work.tile;
    swept[split.grid().dims - 1] += work.warm_up;
    double& busy = seconds[device(part)];
    busy += work.arrays * bytes(swept) / work.rates.memory / (work.weights.empty() ? 1 : work.weights[part]);
    for (const Message& message : messages_to(part, split, work.ghosts, centres)) {
      busy += 2 * bytes(ceil_div(message.box.size(), line) * line) / work.rates.memory;
      if (device(message.from) == device(part)) continue;
      busy += bytes(message.box.size()) / work.rates.link;
      if (links.emplace(device(message.from), device(part)).second) busy += work.rates.latency;
    }
  }
  return *std::max_element(seconds.begin(), seconds.end());
}

std::optional<Split> choose_split(const Grid& grid, std::span<const Index> candidates, Index ghosts,
                                  const Workload& work) {
  std::optional<Split> best;
  double least = std::numeric_limits<double>::infinity();
  for (const Index counts : candidates) {
    const Split split(grid, counts, work.weights);
    if (split.too_thin_for(ghosts)) continue;
    if (const double seconds = predict_pass_seconds(split, work); seconds < least) best = split, least = seconds;
  }
  return best;
}

int planes_per_block(std::int64_t tiles, int planes, int warm_up, int resident, int dims) {
  // Neighbouring tiles find each other's rims in the L2 cache only while they keep pace, and over long sweeps they
  // drift apart.
  const int longest = dims == 3 ? 128 : 256;
  int best = 1;
  double least = std::numeric_limits<double>::infinity();
  for (int length = 1; length <= std::min(planes, longest); ++length) {
    const int sweeps = ceil_div(planes, length);
    if (ceil_div(planes, sweeps) != length) continue;
    const auto waves = static_cast<double>(ceil_div<std::int64_t>(tiles * sweeps, resident));
    if (const double time = waves * (length + warm_up); time <= least) best = length, least = time;
  }
  return best;
}

}  // namespace seam
