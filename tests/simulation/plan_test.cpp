#include "seam/simulation/memory.hpp"
#include "support/harness.hpp"
#include "support/test_device.hpp"

namespace seam::test {
namespace {

using testing::HasSubstr;

const Settings heat{"solver=heat", "heat.diffusivity=1", "time.steps=9", "boundary.all={value='x + t'}",
                    "initial.temperature=sin(9*x + y - z)"};

using Planning = OnHardware;

TEST_P(Planning, LowersTheDepthToWhatAPartCanFeedAndSaysSo) {
  const Settings small = heat + Settings{"grid.cells=[6,6,6]"};
  const auto run = simulate(small + Settings{"run.split=3x1x1", "run.fuse=8", "run.overlap=on"}, devices(3));
  EXPECT_EQ(run->plan().fuse, 2);
  EXPECT_THAT(run->plan().notes, testing::Contains(HasSubstr("fuse is lowered from 8 to 2")));
  EXPECT_TRUE(have_same_bits(*run, *simulate(small)));
}

TEST_P(Planning, TakesAShallowerKernelWhereItsWiderTileSpansTheGrid) {
  if (!on_gpu()) GTEST_SKIP() << "only the fused kernel has rims";
  const auto plan_for = [](int width) {
    const Settings grid{"grid.cells=[" + std::to_string(width) + ",50000]", "boundary.all=periodic"};
    return plan_of(heat + grid + Settings{"time.steps=1000", "run.executor=fused"}, devices(1));
  };
  const Plan wide = plan_for(5000);
  const FusedKernel& deepest = *wide.deepest().kernels.front().kernel;
  EXPECT_EQ(wide.fuse % deepest.repeats, 0);
  const Plan narrow = plan_for(deepest.tile.useful.x + 2);
  EXPECT_LT(narrow.fuse, deepest.repeats);
  EXPECT_THAT(narrow.notes, testing::IsEmpty());
}

TEST_P(Planning, RefusesOnlyAPartThatIsThinnerThanOneStepNeeds) {
  const Settings star{"solver=star", "precision=f32", "time.steps=1", "boundary.all=even", "run.split=1x3x1"};
  EXPECT_EQ(plan_of(star + Settings{"grid.cells=[8,12,8]"}, devices(3)).split.parts(), 3);
  EXPECT_THAT(refusal_of([&] { plan_of(star + Settings{"grid.cells=[8,11,8]"}, devices(3)); }),
              HasSubstr("a part has 3 cells along y, and one step needs 4"));
}

TEST_P(Planning, RunsOneCellAndOneCellAPart) {
  for (const char* walls : {"boundary.all=periodic", "boundary.all={value=1}"}) {
    const Settings one = heat + Settings{"grid.cells=[1,1,1]", walls};
    EXPECT_TRUE(have_same_bits(*simulate(one, devices(2)), *simulate(one)));
    const Settings few = heat + Settings{"grid.cells=[3,2,2]", walls};
    EXPECT_TRUE(have_same_bits(*simulate(few + Settings{"run.parts=12"}, devices(4)), *simulate(few)));
  }
}

TEST_P(Planning, PredictsTheMemoryThatItThenTakes) {
  const auto counter = std::make_shared<TestDevice>(devices(1).front());
  const Plan plan =
      plan_of(heat + Settings{"grid.cells=[40,30,20]", "heat.diffusivity=1 + x", "run.parts=4", "run.transport=copy"},
              {counter});
  EXPECT_EQ(counter->allocated, 0);
  const Simulation simulation(plan);
  EXPECT_EQ(counter->allocated, memory_use(plan, 0).devices.front() + sizeof(Digest) + 2 * sizeof(Flag));
}

TEST_P(Planning, FusesEverySolverOnAGpuAlsoWithin64KiB) {
  const std::array<Settings, 6> problems{{{"solver=heat", "heat.diffusivity=1"},
                                          {"solver=heat", "heat={diffusivity='1 + x', source='y'}"},
                                          {"solver=yee", "precision=f32"},
                                          {"solver=box"},
                                          {"solver=star", "precision=f32"},
                                          {"solver=relax", "relax.tolerance=1"}}};
  for (const Settings& problem : problems) {
    const Plan plan = plan_of(problem + Settings{"grid.cells=[64,64,64]", "time={steps=50, dt=1e-9}",
                                                 "boundary.all=even", "run.shared_memory_kib=64"},
                              devices(1));
    for (const ChainPlan& chain : plan.chains) {
      EXPECT_EQ(chain.kernels.empty(), !on_gpu()) << problem.front();
      for (const LoadedKernel& loaded : chain.kernels) EXPECT_LE(loaded.kernel->shared_bytes, 64 << 10);
    }
  }
}

TEST_P(Planning, RunsUnfusedWhatDoesNotFitAndSaysWhy) {
  const Settings cube = heat + Settings{"grid.cells=[9,9,9]"};
  const auto run = simulate(cube + Settings{"run.shared_memory_kib=0"}, devices(1));
  EXPECT_THAT(run->plan().notes, testing::Contains(HasSubstr("more shared memory")).Times(on_gpu() ? 1 : 0));
  EXPECT_TRUE(have_same_bits(*run, *simulate(cube)));
}

TEST_P(Planning, AStartThatIsRefusedOnOneDeviceEndsThemAll) {
  const Settings bad = heat + Settings{"grid.cells=[8,8]", "run.split=4x1", "initial.temperature=sqrt(0.9 - x)"};
  EXPECT_THAT(refusal_of([&] { simulate(bad, devices(4)); }), HasSubstr("it must be finite"));
}

TEST_P(Planning, AWallThatFailsInMidRunEndsAllDevices) {
  for (const std::string_view transport : transports()) {
    const Settings bad =
        heat + Settings{"grid.cells=[16,16]", "run.split=4x1", "time={steps=99, dt=1e-4}",
                        "boundary.x_high={value='sqrt(0.005 - t)'}", "run.transport=" + std::string(transport)};
    EXPECT_THAT(refusal_of([&] { simulate(bad, devices_for(transport, 4)); }), HasSubstr("it must be finite"));
  }
}

SEAM_ON_EACH_HARDWARE(Planning);

TEST(Checksum, SeesOneBitAndWhereAValueIs) {
  const auto checksum = [](const std::string& start) {
    return simulate(heat + Settings{"grid={cells=[4,4], size=[4,4]}", "time.steps=0", "initial.temperature=" + start})
        ->digest()
        .checksum;
  };
  EXPECT_EQ(checksum("x < 1 && y < 1"), checksum("x + y < 1.5"));
  EXPECT_NE(checksum("x < 1 && y < 1"), checksum("(x < 1 && y < 1) * (1 + 2^(-52))"));
  EXPECT_NE(checksum("x < 1 && y < 1"), checksum("x > 3 && y < 1"));
}

}  // namespace
}  // namespace seam::test
