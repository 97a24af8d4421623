#include "seam/topology/placement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace seam {
namespace {

struct Cost {
  double longest = 0, total = 0;

  /// By more than rounding, so that equals keep their order.
  bool beats(const Cost& other) const {
    constexpr double margin = 1e-9;
    return longest < other.longest * (1 - margin) ||
           (longest <= other.longest * (1 + margin) && total < other.total * (1 - margin));
  }
};

}  // namespace

std::vector<int> place_devices(std::span<const Flow> flows, const std::vector<std::vector<double>>& rates,
                               std::span<const double> kinds) {
  constexpr std::size_t most_for_all_orders = 9;
  std::vector<int> best(kinds.size());
  std::iota(best.begin(), best.end(), 0);
  std::vector<double> seconds(kinds.size());
  Cost least{HUGE_VAL, HUGE_VAL};
  const auto try_order = [&](const std::vector<int>& order) {
    if (!std::ranges::equal(order, kinds, {}, [&](int device) { return kinds[device]; })) return false;
    std::ranges::fill(seconds, 0);
    for (const Flow& flow : flows)
      for (const int end : {flow.from, flow.to}) seconds[end] += flow.bytes / rates[order[flow.from]][order[flow.to]];
    const Cost cost{std::ranges::max(seconds), std::accumulate(seconds.begin(), seconds.end(), 0.0)};
    if (!cost.beats(least)) return false;
    least = cost, best = order;
    return true;
  };

  std::vector<int> order = best;
  try_order(order);
  if (order.size() <= most_for_all_orders) {
    while (std::ranges::next_permutation(order).found) try_order(order);
    return best;
  }
  constexpr std::size_t reach = 16;  // farther places are on other machines
  for (bool has_improved = true; std::exchange(has_improved, false);)
    for (std::size_t a = 0; a < order.size(); ++a)
      for (std::size_t b = a + 1; b < std::min(a + reach, order.size()); ++b) {
        order = best;
        std::swap(order[a], order[b]);
        has_improved = try_order(order) || has_improved;
      }
  return best;
}

std::vector<double> level_speeds(std::vector<double> speeds, double alike) {
  std::vector<double*> fastest_first(speeds.size());
  std::ranges::transform(speeds, fastest_first.begin(), [](double& speed) { return &speed; });
  std::ranges::sort(fastest_first, [](const double* a, const double* b) { return *a > *b; });
  double level = HUGE_VAL;
  for (double* speed : fastest_first) *speed = level = *speed >= alike * level ? level : *speed;
  return speeds;
}

std::vector<double> shares_within(std::span<const double> speeds, std::span<const double> limits) {
  std::vector<std::size_t> soonest_full(speeds.size());
  std::iota(soonest_full.begin(), soonest_full.end(), 0);
  std::ranges::sort(soonest_full, {}, [&](std::size_t i) { return limits[i] / speeds[i]; });
  std::vector<double> shares(speeds.size());
  double left = 1;
  double speed_left = std::accumulate(speeds.begin(), speeds.end(), 0.0);
  for (const std::size_t i : soonest_full) {
    shares[i] = std::min(limits[i], left * speeds[i] / speed_left);
    left -= shares[i], speed_left -= speeds[i];
  }
  return shares;
}

}  // namespace seam
