#include "seam/topology/placement.hpp"

#include <fstream>
#include <numeric>

#include "seam/exchange/link.hpp"
#include "seam/topology/wiring.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"

namespace seam::test {
namespace {

using Rates = std::vector<std::vector<double>>;
using testing::DoubleNear;
using testing::ElementsAre;

std::vector<Flow> flows_of(const Split& split) {
  const Reach reach = Reach::of(box(2));
  std::vector<Flow> flows;
  for (const Link& link : group_into_links(plan_halo(split, {&reach, 1}, centres), split.parts(), split.parts(), {}))
    if (link.from != link.to)
      flows.push_back({link.from, link.to, static_cast<double>(link.parcel_bytes(Precision::f64))});
  return flows;
}

double busiest(const std::vector<Flow>& flows, const Rates& rates, const std::vector<int>& order) {
  std::vector<double> seconds(order.size());
  for (const Flow& flow : flows) {
    const double time = flow.bytes / rates[order[flow.from]][order[flow.to]];
    seconds[flow.from] += time, seconds[flow.to] += time;
  }
  return std::ranges::max(seconds);
}

/// Fills place after place with every device that is left.
double search(const std::vector<Flow>& flows, const Rates& rates, std::vector<int>& order) {
  if (order.size() == rates.size()) return busiest(flows, rates, order);
  double least = HUGE_VAL;
  for (int device = 0; device < std::ssize(rates); ++device) {
    if (std::ranges::count(order, device) > 0) continue;
    order.push_back(device);
    least = std::min(least, search(flows, rates, order));
    order.pop_back();
  }
  return least;
}

void expect_best_placements(const Rates& rates, unsigned seed) {
  Random random(seed);
  const Grid grid{3, {random.between(40, 400), random.between(40, 400), random.between(40, 400)}, seed % 8};
  for (const Index counts : possible_counts(grid, static_cast<int>(rates.size()))) {
    const std::vector<Flow> flows = flows_of(Split(grid, counts));
    std::vector<int> none;
    const double best = search(flows, rates, none);
    EXPECT_NEAR(busiest(flows, rates, place_devices(flows, rates, std::vector(rates.size(), 1.0))), best, 1e-8 * best)
        << grid.cells << " cut " << counts;
  }
}

TEST(Placement, EqualsExhaustiveSearchOnRealMachines) {
  const std::filesystem::path folder = SEAM_REFERENCE "/links";
  if (!exists(folder)) GTEST_SKIP() << "needs the samples in " << folder;
  const std::map<std::string, int> machines{
      {"dgx1_v100", 8}, {"8xa100_nvswitch", 8}, {"4xa100_bridge_pairs", 4}, {"4xa100_pcie_2socket", 4}};
  for (const auto& [name, count] : machines) {
    SCOPED_TRACE(name);
    const WireTable table = read_wire_table(read_text(folder / ("topo_" + name + ".txt")));
    ASSERT_EQ(table.size(), count * (count - 1));
    Rates rates(count, std::vector<double>(count));
    for (const auto& [pair, wire] : table) rates[pair.first][pair.second] = wire.gbps;
    for (const unsigned seed : {8, 5}) expect_best_placements(rates, seed);
  }
}

TEST(Placement, EqualsExhaustiveSearchOnRandomMachines) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Rates rates(random.between(2, 6));
    for (auto& row : rates)
      for (std::size_t to = 0; to < rates.size(); ++to) row.push_back(random.pick(std::array{10, 24, 50, 300}));
    expect_best_placements(rates, seed);
  }
}

/// Device i has NVLink to device i + count / 2 only.
Rates bridged_across(int count) {
  Rates rates(count, std::vector(count, 10.0));
  for (int i = 0; i < count; ++i) rates[i][(i + count / 2) % count] = 300;
  return rates;
}

TEST(Placement, PutsTheHeaviestFacesOnTheFastestLinksAlsoAmongManyDevices) {
  for (const int count : {4, 16}) {
    const Split split({3, {16, 32 * count, 64}}, {2, count / 2, 1});  // the faces across x are four times as large
    const std::vector<int> order = place_devices(flows_of(split), bridged_across(count), std::vector(count, 1.0));
    for (int place = 0; place < count; place += 2) EXPECT_EQ(std::abs(order[place] - order[place + 1]), count / 2);
  }
}

TEST(Placement, SwapsOnlyDevicesOfOneKind) {
  const std::vector<Flow> flows = flows_of(Split({3, {16, 128, 64}}, {2, 2, 1}));
  EXPECT_THAT(place_devices(flows, bridged_across(4), std::array{1.0, 1.0, 0.5, 0.5}), ElementsAre(0, 1, 2, 3));
}

TEST(Shares, FollowSpeedUntilMemoryIsFull) {
  const auto near = [](double value) { return DoubleNear(value, 1e-12); };
  EXPECT_THAT(shares_within(std::array{2.0, 1.0, 1.0}, std::array{1.0, 1.0, 1.0}),
              ElementsAre(near(0.5), near(0.25), near(0.25)));
  EXPECT_THAT(shares_within(std::array{2.0, 1.0, 1.0}, std::array{0.2, 0.3, 1.0}),
              ElementsAre(near(0.2), near(0.3), near(0.5)));
  EXPECT_THAT(level_speeds({90, 100, 50, 48, 80}, 0.85), ElementsAre(100, 100, 50, 50, 80));
}

}  // namespace
}  // namespace seam::test
