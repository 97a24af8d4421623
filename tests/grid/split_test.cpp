#include "support/harness.hpp"
#include "support/random.hpp"

namespace seam::test {
namespace {

TEST(Split, GivesEachPointOneOwner) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Grid grid{random.between(2, 3)};
    Index counts{1, 1, 1};
    for (int axis = 0; axis < grid.dims; ++axis) {
      grid.cells[axis] = random.between(1, 13);
      counts[axis] = random.between(1, grid.cells[axis]);
    }
    grid.periodic = random.between(0, (1 << grid.dims) - 1);
    const Axes staggered = random.between(0, (1 << grid.dims) - 1);
    std::vector<double> weights(random.one_in(2) ? counts.product() : 0);
    for (double& weight : weights) weight = random.pick(std::array{1e-9, 1.0, 50.0});

    const Split split(grid, counts, weights);
    const Layout whole = Layout::dense(grid.points(staggered));
    std::vector<int> owners(whole.box.volume());
    for (int part = 0; part < split.parts(); ++part) {
      ASSERT_FALSE(split.box(part).empty()) << "seed " << seed;
      for_each(split.box(part, staggered), [&](Index point) { ++owners.at(whole.offset(point)); });
    }
    ASSERT_THAT(owners, testing::Each(1)) << "seed " << seed;
  }
}

TEST(Split, SharesCellsByWeight) {
  const Split split({3, {10, 10, 100}}, {1, 1, 3}, std::array{1.0, 1.0, 0.5});
  EXPECT_EQ(split.box(0).size().z, 40);
  EXPECT_EQ(split.box(1).size().z, 40);
  EXPECT_EQ(split.box(2).size().z, 20);
}

TEST(Split, PutsEightPartsOnFourDevicesTwoEach) {
  const Plan plan =
      plan_of({"solver=box", "grid.cells=[8,8,8]", "time={steps=1,dt=1}", "boundary.all=even", "run.parts=8"}, cpus(4));
  for (int device = 0; device < 4; ++device) EXPECT_THAT(plan.parts_on(device), testing::SizeIs(2));
}

}  // namespace
}  // namespace seam::test
