// Which device takes which place in the split, and how large a share. Pure functions.
#pragma once

#include <span>
#include <vector>

namespace seam {

/// What one place sends to another in a round.
struct Flow {
  int from = 0, to = 0;
  double bytes = 0;
};

/// The device for each place, such that the device that is longest at its links is soonest done, and then the total is
/// least. `rates` is by pair of devices. Only devices of one `kind` trade places. Exact for up to nine devices; for
/// more, it swaps pairs while that helps.
std::vector<int> place_devices(std::span<const Flow> flows, const std::vector<std::vector<double>>& rates,
                               std::span<const double> kinds);

/// Raises each speed that is at least `alike` times a greater one to that one.
std::vector<double> level_speeds(std::vector<double> speeds, double alike);

/// Shares that add up to 1 and follow the speeds, as far as none passes its limit. The limits add up to 1 or more.
std::vector<double> shares_within(std::span<const double> speeds, std::span<const double> limits);

}  // namespace seam
