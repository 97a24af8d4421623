#include "seam/grid/cost_model.hpp"

#include "support/harness.hpp"
#include "support/random.hpp"

namespace seam::test {
namespace {

/// Four steps a pass, over links of 25 GB/s.
Workload work_on(int devices, Index tile = {1, 1, 1}) {
  Workload work;
  work.passes = {{0.25, {{{}, 8e-12, TileShape{tile}, 0, tile.x > 1 ? 1 : 0}}, {Reach::of(box(4))}}};
  work.ghost_width = {4, 4, 4}, work.devices = devices, work.rates = gpu_rates;
  work.path = [](int from, int to, bool overlap) {
    return from != to ? std::optional(Path{.speed = {25e9, 10e-6}, .can_hide = overlap}) : std::nullopt;
  };
  return work;
}

Index best_counts(Index cells, int parts, const Workload& work) {
  const Grid grid{3, cells};
  const auto choice = choose_split(grid, possible_counts(grid, parts), work);
  return choice ? choice->split.counts() : Index{};
}

TEST(CostModel, CutsWhereTheLeastIsExchanged) {
  EXPECT_EQ(best_counts({4096, 128, 128}, 4, work_on(4)), (Index{4, 1, 1}));
  EXPECT_EQ(best_counts({128, 4096, 128}, 4, work_on(4)), (Index{1, 4, 1}));
  EXPECT_EQ(best_counts({1024, 1024, 1024}, 8, work_on(8)), (Index{2, 2, 2}));
  EXPECT_EQ(best_counts({4096, 4096, 4096}, 4096, work_on(4096)), (Index{16, 16, 16}));
}

TEST(CostModel, AvoidsACutThatLeavesTilesHalfEmpty) {
  EXPECT_EQ(best_counts({168, 168, 160}, 2, work_on(1)), (Index{1, 2, 1}));
  EXPECT_EQ(best_counts({168, 168, 160}, 2, work_on(1, {56, 56, 1})), (Index{1, 1, 2}));
}

TEST(CostModel, PassesOverSplitsThatAreTooThin) {
  EXPECT_EQ(best_counts({7, 7, 12}, 3, work_on(3)), (Index{1, 1, 3}));
  EXPECT_EQ(best_counts({7, 7, 11}, 3, work_on(3)), Index{});
}

TEST(CostModel, KeepsAllDevicesAtOnePaceThatAFewOfThemShow) {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const Index counts{random.between(1, 6), random.between(1, 6), random.between(1, 6)};
    Grid grid{3, counts * Index{40, 40, 40} + Index{random.between(0, 9), random.between(0, 9), random.between(0, 9)}};
    grid.periodic = random.between(0, 7);
    Workload work = work_on(static_cast<int>(counts.product()));
    work.overlap = random.one_in(2);
    const SplitChoice choice = choose_split(grid, std::array{counts}, work).value();
    for (const StepTime& time : predict_step(choice.split, work)) {
      ASSERT_NEAR(time.total() / choice.step_seconds, 1, 0.03) << "seed " << seed;
      ASSERT_GE(std::min({time.compute, time.halo, time.link, time.imbalance, time.hidden_link}), 0) << "seed " << seed;
    }
  }
}

TEST(LinkSpeed, FollowsACurveThroughItsJumps) {
  const LinkSpeed speed({{8, 2e-6}, {8192, 16e-6}, {16384, 4e-6}, {1e6, 12e-6}}, 1);
  EXPECT_DOUBLE_EQ(speed.seconds(0), 2e-6);
  EXPECT_DOUBLE_EQ(speed.seconds(12288), 10e-6);
  EXPECT_DOUBLE_EQ(speed.seconds(3e6), 32e-6);
}

}  // namespace
}  // namespace seam::test
