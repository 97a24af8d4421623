#include "seam/study/verification.hpp"

#include "support/harness.hpp"

namespace seam::test {
namespace {

TEST(Reference, NamesTheFirstPointThatDiffers) {
  const Settings level{"solver=heat",           "grid={cells=[8,6,4], size=[8,6,4]}",
                       "time.steps=0",          "heat.diffusivity=1",
                       "boundary.all=periodic", "initial.temperature=1"};
  const Reference reference(problem_of(input_of(level)), cpus(1));
  EXPECT_EQ(reference.first_difference(*simulate(level)), "");
  EXPECT_EQ(
      reference.first_difference(*simulate(level + Settings{"initial.temperature=1 + (x > 5 && y > 2 && z > 1)"})),
      "temperature at (5, 2, 1) on cpu 0 is 2, and should be 1");
}

}  // namespace
}  // namespace seam::test
