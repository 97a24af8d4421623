#include "support/harness.hpp"

namespace seam::test {
namespace {

using testing::HasSubstr;

const Settings small_heat{"solver=heat",
                          "heat.diffusivity=1",
                          "grid.cells=[24,20]",
                          "boundary.all={value='x + y'}",
                          "initial.temperature=sin(9*x + y)",
                          "run.fuse=1",
                          "run.graphs=on"};

using Graphs = OnHardware;

// Drift reads the time, which a graph would freeze, and its messages flow one way, so senders need receipts.
TEST_P(Graphs, GiveTheSameBitsOverManyRunsAndPauses) {
  const Settings drift{"solver=drift", "grid.cells=[12,30]", "time={steps=701, dt=0.01}", "boundary.all=periodic"};
  const auto expected = simulate(drift);
  for (const std::string_view transport : transports())
    for (const int count : {1, 3}) {
      const Settings cut{"run.graphs=on",
                         "run.fuse=1",
                         "run.split=1x3",
                         "run.transport=" + std::string(transport),
                         count == 1 ? "run.overlap=on" : "run.overlap=off",
                         on_gpu() && transport != "auto" ? "run.executor=plain" : "run.executor=auto"};
      Simulation simulation(plan_of(drift + cut, with_delays(devices_for(transport, count), count)));
      simulation.advance(77), simulation.advance(701 - 77);
      EXPECT_TRUE(have_same_bits(simulation, *expected)) << transport << " on " << count;
      EXPECT_EQ(simulation.steps_in_graphs() > 680, simulation.plan().has_graphs);
      EXPECT_TRUE(simulation.plan().has_graphs || (on_gpu() && count > 1)) << transport;
    }
}

TEST_P(Graphs, CountTheirMessagesAndKeepTheLedgerWhole) {
  const auto run =
      simulate(small_heat + Settings{"time.steps=300", "run.split=1x2", "run.transport=staged"}, devices(1));
  ASSERT_GT(run->steps_in_graphs(), 250);
  EXPECT_EQ(run->traffic().front().messages, 2 * 300);
  EXPECT_EQ(run->traffic().front().bytes, 2 * 300 * 24 * 8);
  const std::vector<Ledger> ledgers = run->ledgers();
  EXPECT_NEAR(ledgers[0].total(), ledgers[1].total(), 1e-6 * ledgers[0].total());
  for (const Cause cause : {Cause::compute, Cause::halo, Cause::link}) EXPECT_GT(ledgers[0][cause], 0);
}

TEST_P(Graphs, StayOffAndSaySoWhereTheHostIsNeeded) {
  const Settings moving = small_heat + Settings{"time.steps=99", "boundary.all={value='t'}"};
  const auto run = simulate(moving, devices(1));
  EXPECT_EQ(run->steps_in_graphs(), 0);
  EXPECT_THAT(run->plan().notes, testing::Contains(HasSubstr("graphs are off: the host evaluates the walls")));
}

SEAM_ON_EACH_HARDWARE(Graphs);

}  // namespace
}  // namespace seam::test
