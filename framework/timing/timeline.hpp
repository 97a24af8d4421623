// Times one device's work by events in its queues, and books it without ever making the device wait.
//
// Events would slow a graph, or a pass that takes only microseconds. Such stretches are timed as a whole, and shared
// out as the passes before them were:
//
//     |pass|pass|pass|pass|------------- a graph, or skipped passes -------------|pass|pass|pass|pass|-------
#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <optional>

#include "seam/device/device.hpp"
#include "seam/timing/ledger.hpp"

namespace seam {

/// Which passes are timed one by one. `traced` is `full`, and keeps their spans.
enum class Timing { sampled, full, off, traced };

/// A span for a trace, in seconds of stepping.
struct TraceSpan {
  int device = 0;
  int track = 0;  // 0 for the queue that the clock was started in, and else 1 + the part
  Cause cause = Cause::host;
  bool is_graph = false;
  double begin = 0, end = 0;
};

/// What a queue's work is booked as.
struct Booking {
  Cause cause = Cause::host;
  int part = 0;
  std::vector<Tally*> tallies{};
  double longest = HUGE_VAL;  // the time before this is imbalance
};

class Timeline {
 public:
  /// An event that is ours until the batch that it was made in is booked.
  using Mark = const Event*;
  static constexpr std::size_t most_trace_spans = 200'000;

  Timeline(Device& device, int parts, Timing timing = Timing::full)
      : device_(device), ledgers_(parts), timing_(timing), sample_{ledgers_} {}

  /// A point to wait for: `known`, unless that is null.
  Mark mark(Queue& queue, Mark known = nullptr);

  bool is_timing() const { return !is_recording_ && timing_ != Timing::off && skipping_ == 0; }
  /// These two record nothing, and return null, in a pass that is not timed.
  Mark begin_lap(Queue& queue) { return is_timing() ? mark(queue) : nullptr; }
  /// Books the work that `queue` was given since `since`. Returns its end.
  Mark lap(Queue& queue, Mark since, Booking booking);

  /// Starts the clock, and returns when that was on the host's. The device is idle.
  double start(Queue& queue);
  /// All later work waits for `queue` as it is now, and `last` marks that or is null. Blocks if the host is far ahead.
  void end_pass(Queue& queue, Mark last);
  /// Stops it likewise, at a point that all of the device's work precedes, and books all that is left.
  double stop(Queue& queue);
  /// Books time in which the clock was stopped.
  void add_idle_time(Cause cause, double seconds);

  /// While a graph is recorded, marks serve only to be waited for, and nothing is booked.
  void set_recording(bool is_recording) { is_recording_ = is_recording; }
  bool is_recording() const { return is_recording_; }
  /// Runs a graph. All of the device's earlier work precedes it, and all later work follows it.
  void replay(Queue& queue, const Work& graph);

  /// Empties the ledgers. The clock is stopped.
  void forget() { std::ranges::fill(ledgers_, Ledger{}), shared_out_seconds_ = 0; }
  const std::vector<Ledger>& ledgers() const { return ledgers_; }
  /// The part of each ledger that was shared out, and not timed pass by pass.
  double shared_out_seconds() const { return shared_out_seconds_; }

  /// The first spans, if they are kept.
  const std::vector<TraceSpan>& trace() const { return trace_; }

 private:
  struct Lap {
    Mark begin, end;
    const Queue* queue;
    Booking booking;
  };
  struct Batch {
    std::vector<std::unique_ptr<Event>> events;
    std::vector<Lap> laps;
    Mark horizon = nullptr;
    int passes = 0;
    bool skips = false;
    std::optional<Lap> graph;

    bool is_shared_out() const { return skips || graph; }
  };

  void stop_skipping(Queue& queue);
  void end_batch(Mark horizon);
  int passes_to_skip();
  void book_oldest();
  void add_spans(const Lap& lap);
  void trace(const Queue* queue, const Span& span, bool is_graph = false);
  void share_out(double seconds, bool is_graph);
  void enter(const Account& account, double factor);
  double time_of(Mark mark) const { return mark->seconds_since(*booked_.horizon); }

  Device& device_;
  std::vector<Ledger> ledgers_;
  Timing timing_;
  bool is_recording_ = false;

  std::vector<std::unique_ptr<Event>> spare_;
  Batch open_;
  std::deque<Batch> pending_;
  Batch booked_;               // times count from its horizon, since CUDA gives them in single precision
  std::vector<Span> unended_;  // spans that go on past that horizon
  double clock_ = 0;           // at that horizon

  Account sample_;                   // the passes since the last stretch that was shared out
  int sampling_ = 0, skipping_ = 0;  // passes that are left of each
  std::int64_t samples_ = 0, booked_passes_ = 0;
  double seconds_in_passes_ = 0, shared_out_seconds_ = 0;

  const Queue* clock_queue_ = nullptr;
  std::vector<TraceSpan> trace_;
};

}  // namespace seam
