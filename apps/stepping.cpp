#include "seam/apps/stepping.hpp"

#include "seam/apps/progress.hpp"
#include "seam/apps/signals.hpp"
#include "seam/simulation/blow_up.hpp"
#include "seam/simulation/graphs.hpp"

namespace seam {
namespace {

constexpr double stretch_seconds = 0.25;
/// Looking for values that are not finite takes at most this share of the time.
constexpr double check_share = 0.005;
/// A blow-up is replayed only if the last checkpoint is no further back.
constexpr double most_replay_seconds = 10;

/// All times are the simulation's wall seconds, on which the ranks agree.
class Stepping {
 public:
  Stepping(const Job& job, Simulation& simulation, Keeper& keeper)
      : job_(job), output_(job.output), problem_(job.plan.problem), simulation_(simulation), keeper_(keeper) {}

  Ending run() {
    check_start();
    while (simulation_.step() < problem_.steps && !simulation_.has_ended()) {
      if (const int signal = simulation_.ranks().greatest(stop_signal()); signal != 0) {
        check_fields();
        if (!is_saved_) take_checkpoint(), keeper_.take_time_series(simulation_);
        return {signal, simulation_.digest().checksum};
      }
      see_to_output();
      take_stretch();
    }
    const Digest digest = simulation_.digest();
    if (digest.not_finite > 0) is_checked_ = false, check_fields();
    if (output_.asks_for_checkpoints || job_.request.resume || keeper_.has_checkpoint()) take_checkpoint();
    if (output_.scalars_every > 0) simulation_.sample_scalars();
    if (output_.has_snapshots()) keeper_.take_snapshot(simulation_);
    return {0, digest.checksum};
  }

 private:
  double now() const { return simulation_.wall_seconds(); }

  void check_start() {
    const double begin = host_seconds();
    if (const std::string finding = simulation_.find_not_finite(); !finding.empty())
      throw InputError(fmt::format("at the start, {}; check the initial values and the coefficients", finding));
    check_seconds_ = simulation_.ranks().greatest(host_seconds() - begin);
  }

  void check_fields() {
    if (std::exchange(is_checked_, true)) return;
    fail_if_blown_up(simulation_.step() + (simulation_.is_within_step() ? 1 : 0));
    last_good_ = simulation_.step(), checked_at_ = now();
  }

  void fail_if_blown_up(std::int64_t step) {
    BlowUp blow_up{last_good_, step, simulation_.find_not_finite()};
    if (blow_up.finding.empty()) return;
    keeper_.finish();
    if (now() - saved_at_ < most_replay_seconds || last_good_ == saved_step_)
      blow_up = narrowed(blow_up, simulation_, [&] { keeper_.rewind(simulation_); });
    simulation_.ranks().meet();  // the first rank to fail ends the others, whose files must be whole by then
    throw std::runtime_error(blow_up.message());
  }

  void take_checkpoint() {
    if (!std::exchange(is_saved_, true)) keeper_.take_checkpoint(simulation_);
    saved_at_ = now(), saved_step_ = simulation_.step();
  }

  /// A checkpoint comes first, since a run that resumes from it does the rest again.
  void take_output(bool saves, bool samples, bool snaps) {
    if (saves || snaps) check_fields();
    if (saves) take_checkpoint();
    if (samples) simulation_.sample_scalars();
    if (saves && !snaps) keeper_.take_time_series(simulation_);
    if (snaps) keeper_.take_snapshot(simulation_);
  }

  void see_to_output() {
    const auto is_at = [&](std::int64_t every) {
      return every > 0 && simulation_.step() % every == 0 && !simulation_.is_within_step();
    };
    const bool is_overdue = output_.checkpoint_seconds > 0 && now() - saved_at_ >= output_.checkpoint_seconds;
    const bool saves = !is_saved_ && (is_overdue || is_at(output_.checkpoint_every));
    const bool samples = is_at(output_.scalars_every);
    const bool snaps = is_at(output_.every);
    if (saves || samples || snaps) simulation_.stall(Cause::output, [&] { take_output(saves, samples, snaps); });
    if (saves) saved_at_ = now();
    if (!is_checked_ && check_share * (now() - checked_at_) > check_seconds_)
      simulation_.stall(Cause::host, [&] { check_fields(); });
    keeper_.check();
  }

  void take_stretch() {
    const std::int64_t first = simulation_.step();
    std::int64_t steps = std::min(stretch_, problem_.steps - first);
    for (const std::int64_t every : {output_.every, output_.scalars_every, output_.checkpoint_every})
      if (every > 0) steps = std::min(steps, every - first % every);
    const double begin = now();
    is_checked_ = is_saved_ = false, keeper_.forget_copies();
    try {
      simulation_.advance(
          steps, [&](std::int64_t step) { progress_.show(step, share_at(step)); }, stretch_);
    } catch (const StepFailure& failure) {
      fail_if_blown_up(failure.step);
      throw;
    }
    pace(simulation_.is_within_step() ? stretch_ : simulation_.step() - first, now() - begin);
  }

  /// Sizes the next stretch. Pairs of passes leave all arrays where graphs expect them.
  void pace(std::int64_t done, double seconds) {
    constexpr std::int64_t most_growth = 16;
    const double wanted = std::min(stretch_seconds, output_.checkpoint_seconds > 0 ? output_.checkpoint_seconds : 1);
    const double filling = static_cast<double>(done) * wanted / std::max(seconds, 1e-9);
    const auto steps = static_cast<std::int64_t>(std::min(filling, static_cast<double>(most_growth * stretch_)));
    stretch_ = round_up(steps + 1, sample_steps(simulation_.plan()));
  }

  double share_at(std::int64_t step) const {
    return std::max(static_cast<double>(step) / static_cast<double>(problem_.steps),
                    simulation_.time() / problem_.end_time);
  }

  const Job& job_;
  const Output& output_;
  const Problem& problem_;
  Simulation& simulation_;
  Keeper& keeper_;
  Progress progress_{job_.request.ranks.is_first(), share_at(simulation_.step())};
  std::int64_t stretch_ = sample_steps(simulation_.plan());  // in steps, and in iterations of a step's loops
  std::int64_t last_good_ = simulation_.step(), saved_step_ = simulation_.step();
  bool is_checked_ = true, is_saved_ = true;  // the present state; the start needs no checkpoint
  double checked_at_ = 0, saved_at_ = 0, check_seconds_ = 0;
};

}  // namespace

Ending step_to_the_end(const Job& job, Simulation& simulation, Keeper& keeper) {
  return Stepping(job, simulation, keeper).run();
}

}  // namespace seam
