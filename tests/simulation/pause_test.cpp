// Pauses within a step, and the search for where a run blew up.
#include "seam/simulation/blow_up.hpp"
#include "support/harness.hpp"

namespace seam::test {
namespace {

class Pauses : public OnHardware {};

TEST_P(Pauses, ASolveThatMovesAtEachPauseEndsAsAnUnbrokenOne) {
  for (const std::string method : {"cg", "jacobi"}) {
    const Settings problem{"solver=poisson", "grid.cells=[14,12]", "boundary.all={value='x * y'}",
                           "poisson={source='sin(9 * x)', tolerance=1e-7, method='" + method + "'}"};
    std::array<Simulation, 2> cuts{Simulation(plan_of(problem + Settings{"run.split=2x1"}, devices(2))),
                                   Simulation(plan_of(problem + Settings{"run.split=1x3"}, devices(1)))};
    int turn = 0;
    for (; cuts[turn % 2].step() == 0; ++turn) {
      cuts[turn % 2].advance(1, {}, 1 + turn % 3);
      take_over(cuts[1 - turn % 2], cuts[turn % 2]);
    }
    EXPECT_GT(turn, 3);
    EXPECT_TRUE(have_same_bits(cuts[turn % 2], *simulate(problem))) << method;
  }
}

TEST_P(Pauses, ABlowUpIsTracedToItsStepAndCell) {
  // One cell gains 1e37 a step, and f32 ends at 3.4e38.
  Simulation simulation(plan_of(
      {"solver=heat", "precision=f32", "grid={cells=[20,16], size=[20,16]}", "boundary.all=even",
       "heat={diffusivity=1e-9, source='1e37 * (x == 13.5) * (y == 9.5)'}", "time={steps=90, dt=1}", "run.split=2x2"},
      devices(2)));
  simulation.advance(3);
  EXPECT_EQ(simulation.find_not_finite(), "");
  simulation.advance(87);
  const BlowUp late{3, 90, simulation.find_not_finite()};
  EXPECT_THAT(late.message(),
              testing::HasSubstr("after step 3, and in step 90, temperature is not finite in cell (0, 0)"));
  const BlowUp exact = narrowed(late, simulation, [&] { simulation.restart(); });

  simulation.restart();
  while (simulation.find_not_finite().empty()) simulation.advance(1);
  EXPECT_EQ(exact.first_bad, simulation.step());
  EXPECT_THAT(exact.message(),
              testing::EndsWith(": temperature is not finite in cell (13, 9), at position (13.5, 9.5)"));
}

SEAM_ON_EACH_HARDWARE(Pauses);

}  // namespace
}  // namespace seam::test
