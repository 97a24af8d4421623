#include "seam/timing/timeline.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace seam {
namespace {

constexpr int passes_in_a_sample = 8;

}  // namespace

Timeline::Mark Timeline::mark(Queue& queue, Mark known) {
  if (known != nullptr) return known;
  if (spare_.empty()) spare_.push_back(device_.make_event());
  open_.events.push_back(std::move(spare_.back()));
  spare_.pop_back();
  queue.record(*open_.events.back());
  return open_.events.back().get();
}

Timeline::Mark Timeline::lap(Queue& queue, Mark since, Booking booking) {
  if (since == nullptr) return nullptr;
  open_.laps.push_back({since, mark(queue), &queue, std::move(booking)});
  return open_.laps.back().end;
}

double Timeline::start(Queue& queue) {
  clock_queue_ = &queue;
  open_.horizon = mark(queue);
  const double began = open_.horizon->await_host_time();
  std::ranges::move(booked_.events, std::back_inserter(spare_));
  booked_ = std::exchange(open_, {});
  sample_ = {std::vector<Ledger>(ledgers_.size())};
  sampling_ = 2 * passes_in_a_sample, skipping_ = 0;
  return began;
}

// The pass that follows skipped ones is timed, but belongs to their batch: its interior runs on into the next.
void Timeline::end_pass(Queue& queue, Mark last) {
  constexpr int untimed_passes_in_a_batch = 16;
  if (is_recording_) return;
  ++open_.passes;
  if (skipping_ > 0) {
    --skipping_;
  } else if (timing_ != Timing::off || open_.passes == untimed_passes_in_a_batch) {
    end_batch(mark(queue, last));
    if (timing_ != Timing::sampled || --sampling_ > 0) return;
    sampling_ = passes_in_a_sample + 1, skipping_ = passes_to_skip();
    open_.skips = skipping_ > 0;
  }
}

/// Timing a pass costs some microseconds, so one pass in each millisecond is timed.
int Timeline::passes_to_skip() {
  constexpr double seconds_for_a_timed_pass = 1e-3;
  constexpr double most = 1024;
  const double passes = seconds_for_a_timed_pass * static_cast<double>(booked_passes_) / seconds_in_passes_;
  if (!(passes > 2)) return 0;
  // The varying rest keeps the samples from always falling on the same passes of a step.
  return static_cast<int>(std::min(most, (passes - 1) * passes_in_a_sample)) + static_cast<int>(++samples_ % 5);
}

void Timeline::stop_skipping(Queue& queue) {
  if (open_.skips) end_batch(mark(queue));
  sampling_ = 2 * passes_in_a_sample, skipping_ = 0;
}

void Timeline::replay(Queue& queue, const Work& graph) {
  stop_skipping(queue);
  const Mark begin = mark(queue);
  queue.run(graph);
  open_.graph = {begin, mark(queue), &queue, {}};
  end_batch(open_.graph->end);
}

double Timeline::stop(Queue& queue) {
  const Mark end = mark(queue);
  const double ended = end->await_host_time();
  end_batch(end);
  while (!pending_.empty()) book_oldest();
  return ended;
}

void Timeline::add_idle_time(Cause cause, double seconds) {
  if (timing_ == Timing::off) return;
  for (Ledger& ledger : ledgers_) ledger[cause] += seconds;
  trace(clock_queue_, {cause, 0, 0, seconds});
  clock_ += seconds;
}

void Timeline::end_batch(Mark horizon) {
  constexpr std::size_t batches_ahead = 3;
  open_.horizon = horizon;
  pending_.push_back(std::exchange(open_, {}));
  if (pending_.size() > batches_ahead) book_oldest();
}

void Timeline::book_oldest() {
  Batch& batch = pending_.front();
  if (booked_.is_shared_out() && !batch.is_shared_out()) sample_ = {std::vector<Ledger>(ledgers_.size())};
  batch.horizon->synchronize();
  for (const Lap& lap : batch.laps) add_spans(lap);

  const double horizon = std::max(0.0, time_of(batch.horizon));
  const double timed = batch.skips ? 0 : batch.graph ? std::clamp(time_of(batch.graph->begin), 0.0, horizon) : horizon;
  if (timing_ != Timing::off) {
    const Account account = book(unended_, timed, static_cast<int>(ledgers_.size()));
    enter(account, 1);
    sample_ += account;
    if (batch.is_shared_out()) share_out(horizon - timed, batch.graph.has_value());
  }
  if (batch.graph) trace(batch.graph->queue, {.begin = timed, .end = horizon}, true);
  if (batch.passes > 0) booked_passes_ += batch.passes, seconds_in_passes_ += horizon;

  std::erase_if(unended_, [&](const Span& span) { return span.end <= horizon; });
  for (Span& span : unended_) span.begin -= horizon, span.end -= horizon;
  clock_ += horizon;
  std::ranges::move(booked_.events, std::back_inserter(spare_));
  booked_ = std::move(batch);
  pending_.pop_front();
}

void Timeline::add_spans(const Lap& lap) {
  lap.end->synchronize();  // and so its begin
  const double begin = time_of(lap.begin);
  const double end = time_of(lap.end);
  const Booking& booking = lap.booking;
  const double own_begin = std::max(begin, end - booking.longest);
  if (own_begin > begin) trace(lap.queue, unended_.emplace_back(Span{Cause::imbalance, 0, begin, own_begin}));
  trace(lap.queue, unended_.emplace_back(Span{booking.cause, booking.part, own_begin, end, booking.tallies}));
}

void Timeline::trace(const Queue* queue, const Span& span, bool is_graph) {
  if (timing_ != Timing::traced || trace_.size() == most_trace_spans) return;
  trace_.push_back(
      {0, queue == clock_queue_ ? 0 : 1 + span.part, span.cause, is_graph, clock_ + span.begin, clock_ + span.end});
}

void Timeline::share_out(double seconds, bool is_graph) {
  Account sample = sample_;
  if (is_graph)
    for (Ledger& ledger : sample.ledgers) ledger[Cause::host] = 0;  // which a graph does away with
  if (const double sampled = sample.ledgers.front().total(); sampled > 0) enter(sample, seconds / sampled);
  shared_out_seconds_ += seconds;
}

void Timeline::enter(const Account& account, double factor) {
  for (std::size_t part = 0; part < ledgers_.size(); ++part) ledgers_[part] += account.ledgers[part] * factor;
  for (const auto& [tally, added] : account.tallies) *tally += added * factor;
}

}  // namespace seam
