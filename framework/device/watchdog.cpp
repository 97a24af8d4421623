#include "seam/device/watchdog.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <sstream>

namespace seam {
namespace {

constexpr std::chrono::duration<double> tick{0.05};
constexpr double beat_seconds = 0.2;  // well within the shortest timeout, which ranks do not all set at one instant

std::atomic<double> timeout_seconds = default_timeout;

/// The failure that this process is ending with.
struct {
  std::mutex mutex;
  std::optional<Failure> failure;
  bool has_lookout = false;
} ending;

void note_failure(const Failure& failure) {
  const std::lock_guard lock(ending.mutex);
  if (!ending.failure || failure.order < ending.failure->order) ending.failure = failure;
}

std::optional<Failure> noted_failure() {
  const std::lock_guard lock(ending.mutex);
  return ending.failure;
}

}  // namespace

void print(const Failure& failure) {
  static_cast<void>(std::fflush(stdout));
  fmt::print(stderr, "seam: {}\n", failure.message);
}

void end_job(const Failure& failure) {
  note_failure(failure);
  if (const std::lock_guard lock(ending.mutex); !ending.has_lookout) print(failure), _exit(failure.status);
  for (;;) pause();
}

double timeout() { return timeout_seconds; }
void set_timeout(double seconds) { timeout_seconds = seconds; }

Patrol::Patrol(std::function<void(double)> look)
    : thread_([look = std::move(look)](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        for (int rounds = 1; !stopped.wait_for(lock, stop, tick, [&] { return stop.stop_requested(); }); ++rounds)
          look(rounds * tick.count());
      }) {}

Patrol deadline(std::string message) {
  return Patrol([message = std::move(message), limit = timeout()](double seconds) {
    if (seconds > limit) end_job({1, message});
  });
}

/// Each rank sends a beat to the next. Failures go to rank 0, which prints one and tells all ranks to exit.
struct Lookout::Watch {
  enum Kind : char { beat = 'b', farewell = 'f', report = 'r', dismissal = 'd' };

  explicit Watch(Ranks all) : ranks(std::move(all)) {}

  void look(double now) {
    while (const auto notice = ranks.communicator()->next_notice()) take(*notice, now);
    if (!has_left && (is_leaving || now - last_beat > beat_seconds)) {
      has_left = is_leaving, last_beat = now;
      send((ranks.own() + 1) % ranks.count(), has_left ? farewell : beat);
    }
    if (has_left && is_released) std::call_once(once, [&] { released.set_value(); });
    if (!is_released && now - last_heard > timeout())
      note_failure({1,
                    fmt::format("rank {} has not answered for {:g} s: it is dead, stopped or cut off",
                                (ranks.own() + ranks.count() - 1) % ranks.count(), timeout()),
                    -1});
    settle(noted_failure(), now);
  }

  void take(const std::string& notice, double now) {
    std::istringstream words(notice);
    char kind = 0;
    Failure failure;
    std::getline(words >> kind >> failure.status >> failure.order >> std::ws, failure.message, '\0');
    if (kind == beat) last_heard = now;
    if (kind == farewell) is_released = true;
    if (kind == report) reported = !reported || failure.order < reported->order ? failure : *reported;
    if (kind == dismissal) static_cast<void>(std::fflush(stdout)), _exit(failure.status);
    if (reported && !first_failed) first_failed = now;
  }

  void settle(const std::optional<Failure>& own, double now) {
    if (!own && !reported) return;
    Failure failure = own && (!reported || own->order <= reported->order) ? *own : *reported;
    if (!ranks.is_first()) failure.message = fmt::format("in rank {}: {}", ranks.own(), failure.message);
    if (!first_failed) first_failed = now, send(0, report, failure);
    // Rank 0 waits a moment for other reports. The others speak, one after the other, only if it does not.
    if (now - *first_failed < (ranks.is_first() ? 0.3 : 2 + std::min(ranks.own(), 8))) return;
    print(failure);
    for (int rank = 0; rank < ranks.count(); ++rank) send(rank, dismissal, {failure.status, ""});
    std::this_thread::sleep_for(4 * tick);
    ranks.communicator()->next_notice();  // lets MPI send what it has held back
    _exit(failure.status);
  }

  void send(int rank, Kind kind, const Failure& failure = {}) const {
    if (rank != ranks.own())
      ranks.communicator()->notify(
          rank, fmt::format("{} {} {} {}", char{kind}, failure.status, failure.order, failure.message));
  }

  Ranks ranks;
  double last_beat = 0, last_heard = 0;
  std::optional<Failure> reported;
  std::optional<double> first_failed;
  std::atomic<bool> is_leaving = false;
  bool has_left = false, is_released = false;
  std::once_flag once;
  std::promise<void> released;
  Patrol patrol{[this](double now) { look(now); }};
};

Lookout::Lookout(const Ranks& ranks) {
  if (!ranks.are_several()) return;
  ranks.communicator()->require_threads("to run in several ranks");
  watch_ = std::make_unique<Watch>(ranks);
  const std::lock_guard lock(ending.mutex);
  ending.has_lookout = true;
}

Lookout::~Lookout() {
  if (!watch_) return;
  watch_->ranks.meet();
  watch_->is_leaving = true;
  watch_->released.get_future().wait();
}

}  // namespace seam
