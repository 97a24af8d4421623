#include "seam/simulation/blow_up.hpp"

#include <fmt/format.h>

namespace seam {
namespace {

/// Returns the step that it has come to.
std::int64_t try_steps(Simulation& simulation, std::int64_t steps) try {
  simulation.advance(steps);
  return simulation.step();
} catch (const StepFailure& failure) {
  return failure.step;
}

}  // namespace

std::string BlowUp::message() const {
  if (first_bad - last_good <= 1) return fmt::format("the run blew up in step {}: {}", first_bad, finding);
  return fmt::format(
      "the run blew up after step {0}, and in step {1}, {2}. With output.checkpoint_every = {0}, it finds where that "
      "began",
      last_good, first_bad, finding);
}

BlowUp narrowed(BlowUp blow_up, Simulation& simulation, const std::function<void()>& rewind) {
  const std::int64_t coarse = std::llround(std::sqrt(blow_up.first_bad - blow_up.last_good));
  for (const std::int64_t stride : {coarse, std::int64_t{1}}) {
    if (blow_up.first_bad - blow_up.last_good <= 1) break;
    rewind();
    simulation.advance(blow_up.last_good - simulation.step());
    for (std::int64_t step = blow_up.last_good + stride; step < blow_up.first_bad; step += stride) {
      const std::int64_t reached = try_steps(simulation, stride);
      const std::string finding = simulation.find_not_finite();
      blow_up = finding.empty() ? BlowUp{reached, blow_up.first_bad, blow_up.finding}
                                : BlowUp{blow_up.last_good, reached, finding};
    }
  }
  return blow_up;
}

}  // namespace seam
