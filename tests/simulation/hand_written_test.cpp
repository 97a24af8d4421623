// Stages that launch kernels of their own.
#include "seam/simulation/devices.hpp"
#include "seam/study/footprint_check.hpp"
#include "support/harness.hpp"

namespace seam::test {
namespace {

class HandWritten : public OnHardware {
 protected:
  static Settings square() {
    return {"solver=by_hand",         "grid.cells=[70,45]", "time={steps=9, dt=1}", "initial.u=sin(40*x + 90*y*y) + z",
            "boundary.all={value=0}", "boundary.y=periodic"};
  }
  static Settings cube() { return square() + Settings{"grid.cells=[30,11,9]", "precision=f32"}; }

  static std::string fault_of(const Settings& settings) {
    return first_broken_promise(problem_of(input_of(settings)), *devices(1).front());
  }
};

TEST_P(HandWritten, GetsGhostsOverlapAndTheLedger) {
  for (const Settings& shape : {square(), cube()}) {
    const auto by_hand = simulate(shape + Settings{"run={parts=4, overlap='on', ledger='full'}"}, devices(2));
    EXPECT_TRUE(have_same_bits(*by_hand, *simulate(shape + Settings{"by_hand.kernel=pointwise"})));
    EXPECT_TRUE(by_hand->plan().overlap);
    for (const Ledger& ledger : by_hand->ledgers()) EXPECT_GT(ledger[Cause::compute], 0);
  }
}

TEST_P(HandWritten, NeverRunsPastTheEndOfALoop) {
  const Settings loop = square() + Settings{"by_hand.until=1e-4", "time.steps=2"};
  EXPECT_TRUE(have_same_bits(*simulate(loop + Settings{"run.parts=3"}, devices(3)),
                             *simulate(loop + Settings{"by_hand.kernel=pointwise"})));
}

TEST_P(HandWritten, PassesTheCheckIfItKeepsItsPromises) {
  EXPECT_EQ(fault_of(square()), "");
  EXPECT_EQ(fault_of(cube()), "");
  EXPECT_EQ(fault_of(square() + Settings{"grid.cells=[2,2]"}), "");
}

TEST_P(HandWritten, IsCaughtIfItDoesNot) {
  const std::map<std::string, std::string> faults{{"far_read", "reads u at the offset (0, 7"},
                                                  {"corner_read", "reads u at the offset (-1, 1"},
                                                  {"limited_read", "reads u at the offset (-1, 0"},
                                                  {"stray_write", "writes u at (-1, 0"},
                                                  {"missed_write", "does not write u at (25, 0"}};
  for (const Settings& shape : {square(), cube()})
    for (const auto& [flaw, fault] : faults)
      EXPECT_THAT(fault_of(shape + Settings{"by_hand.flaw=" + flaw}), testing::HasSubstr(fault));
}

TEST_P(HandWritten, ForTheCpuOnlyRunsThereUnlessGpusWereNamed) {
  Input input = input_of(square() + Settings{"by_hand.kernel=cpu"});
  const auto choose = [&] { return suited_to(problem_of(input), {gpus(1), ""}, input["run"]["devices"], {}, {}); };
  EXPECT_EQ(problem_of(input).obstacle_on(false), "");
  if (!on_gpu()) return;
  EXPECT_FALSE(choose().devices.front()->info().is_gpu());
  EXPECT_THAT(choose().why_cpu, testing::HasSubstr("the hand-written stage that uses u has no kernel for GPUs"));
  input.set("run.devices=gpu");
  EXPECT_THAT(refusal_of(choose), testing::HasSubstr("has no kernel for GPUs; use cpu"));
}

SEAM_ON_EACH_HARDWARE(HandWritten);

}  // namespace
}  // namespace seam::test
