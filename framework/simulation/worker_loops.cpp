// Loops that end on a scalar. The host issues a batch of iterations and only then looks; those after the one that met
// the condition find the device's stop flag set, and do nothing.
#include <fmt/format.h>

#include "seam/simulation/words.hpp"
#include "seam/simulation/worker.hpp"

namespace seam {

void Worker::run_until(const Action& loop, Moment moment) {
  constexpr std::int64_t longest_batch = 256;
  const Condition& condition = *loop.condition;
  const std::int64_t most = can_be_idled(loop.body) ? longest_batch : 1;
  std::int64_t& last_time = iterations_[&loop];
  std::int64_t tries = pause_.take_place().iterations;
  LoopState state{0, 0, HUGE_VAL};
  while (state.stop == 0 && tries < loop.count) {
    const std::int64_t guess = std::clamp<std::int64_t>(std::max(last_time - tries, tries / 4), 1, most);
    const std::int64_t batch = std::min({guess, loop.count - tries, pause_.iterations_left});
    pause_.is_due = batch <= 0;
    if (!pause_.is_due) run(loop.body, batch, moment, {}, loop.condition);
    if (pause_.is_due) return pause_.bookmark.push_back({tries});
    state = end_batch(loop.body, batch);
    tries += state.done, pause_.iterations_left -= state.done;
  }
  last_time = tries;
  if (state.value < condition.bound) return;
  pause_.is_due = true;
  pause_.failure = fmt::format("in step {}, {} is {:g} after {}, and must fall below {:g}{}{}", moment.step + 1,
                               condition.scalar, state.value, counted(tries, "iteration"), condition.bound,
                               condition.advice.empty() ? "" : "; ", condition.advice);
}

LoopState Worker::end_batch(const Sequence& body, std::int64_t issued) {
  LoopState state;
  run_on_scalars([&] { state = scalars_.take_loop_state(); });

  // The arrays were turned for the idle iterations too.
  if ((issued - state.done) % 2 == 0) return state;
  for_each_pass(body, 1, plan_.fuse, 1, [&](const Chain& chain, int repeats, double count) {
    if (std::fmod(count, 2) == 0) return;
    const Pass& pass = pass_for(chain, repeats);
    for (Lane& lane : lanes_)
      for (const Sweep& sweep : pass.sweeps) lane.part.turn(*pass.chain, sweep);
  });
  return state;
}

}  // namespace seam
