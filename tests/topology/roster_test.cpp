#include "seam/topology/roster.hpp"

#include "support/harness.hpp"

namespace seam::test {
namespace {

using Labels = std::vector<std::vector<std::string>>;

/// Each rank is a host's letter and then the PCI buses of the GPUs that it sees, as in "a13". A digit after a
/// slash is the first of those that are near it.
Labels shared_out(const std::vector<std::string>& ranks, const std::vector<int>& numbers = {}) {
  Roster seen;
  for (const std::string& rank : ranks) {
    seen.emplace_back();
    for (const char bus : rank.substr(1, rank.find('/') - 1)) {
      DeviceInfo& gpu = seen.back().emplace_back();
      gpu.host = rank.front(), gpu.pci_address = bus, gpu.uuid = gpu.host + bus;
      gpu.is_near = rank.find('/') != std::string::npos && bus >= rank.back();
    }
  }
  number_gpus(seen);
  if (!numbers.empty()) keep_numbers(seen, numbers);
  Labels labels;
  for (const auto& gpus : share_out(seen)) {
    labels.emplace_back();
    for (const DeviceInfo& gpu : gpus) labels.back().push_back(gpu.label);
  }
  return labels;
}

TEST(Roster, RanksThatSeeAllGpusDivideThem) {
  EXPECT_EQ(shared_out({"a1357", "a1357"}), (Labels{{"gpu 0", "gpu 1"}, {"gpu 2", "gpu 3"}}));
  EXPECT_EQ(shared_out({"a1357", "a1357"}, {3, 1}), (Labels{{"gpu 3"}, {"gpu 1"}}));
}

TEST(Roster, ARankThatIsShownOneGpuKeepsItUnderItsTrueNumber) {
  EXPECT_EQ(shared_out({"a7", "a1", "a3"}), (Labels{{"gpu 2"}, {"gpu 0"}, {"gpu 1"}}));
}

TEST(Roster, MoreRanksThanGpusDoNotAllLandOnTheFirst) {
  EXPECT_EQ(shared_out({"a12", "a12", "a12", "a12"}), (Labels{{"gpu 0"}, {"gpu 0"}, {"gpu 1"}, {"gpu 1"}}));
}

TEST(Roster, RanksDealtRoundTheSocketsGetTheirOwnSocketsGpus) {
  EXPECT_EQ(shared_out({"a1256/1", "a1256/5", "a1256/1", "a1256/5"}),
            (Labels{{"gpu 0"}, {"gpu 2"}, {"gpu 1"}, {"gpu 3"}}));
}

TEST(Roster, EachMachineCountsItsOwn) {
  EXPECT_EQ(shared_out({"a12", "b12", "a12"}), (Labels{{"gpu 0 on a"}, {"gpu 0 on b", "gpu 1 on b"}, {"gpu 1 on a"}}));
}

TEST(Roster, FewerDevicesLeaveNoRankWithout) {
  const Devices all = cpus(5);
  all[3]->info().rank = all[4]->info().rank = 1;
  EXPECT_EQ(keep_first(all, 3), (Devices{all[0], all[1], all[3]}));
}

}  // namespace
}  // namespace seam::test
