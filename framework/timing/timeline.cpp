#include "seam/timing/timeline.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace seam {

Timeline::Mark Timeline::mark(Queue& queue) {
  if (spare_.empty()) spare_.push_back(device_.make_event());
  open_.events.push_back(std::move(spare_.back()));
  spare_.pop_back();
  queue.record(*open_.events.back());
  return open_.events.back().get();
}

Timeline::Mark Timeline::lap(Queue& queue, Mark since, Cause cause, int part, std::vector<double*> totals) {
  const Mark end = mark(queue);
  if (!is_recording_) open_.laps.push_back({since, end, cause, part, std::move(totals)});
  return end;
}

void Timeline::start(Queue& queue) {
  open_.horizon = mark(queue);
  open_.horizon->synchronize();
  booked_ = std::exchange(open_, {});
  sample_ = {std::vector<Ledger>(ledgers_.size()), {}};
}

void Timeline::end_batch(Mark horizon) {
  constexpr std::size_t batches_ahead = 3;
  if (is_recording_) return;
  open_.horizon = horizon;
  pending_.push_back(std::exchange(open_, {}));
  if (pending_.size() > batches_ahead) book_oldest();
}

void Timeline::replay(Queue& queue, const Work& graph) {
  open_.graph_begin = mark(queue);
  queue.run(graph);
  end_batch(mark(queue));
}

void Timeline::stop(Queue& queue) {
  end_batch(mark(queue));
  while (!pending_.empty()) book_oldest();
}

void Timeline::book_oldest() {
  Batch& batch = pending_.front();
  if (booked_.graph_begin != nullptr && batch.graph_begin == nullptr)
    sample_ = {std::vector<Ledger>(ledgers_.size()), {}};
  batch.horizon->synchronize();
  for (const Lap& lap : batch.laps) lap.begin->synchronize(), lap.end->synchronize();
  const auto time_of = [&](Mark mark) { return mark->seconds_since(*booked_.horizon); };
  for (const Lap& lap : batch.laps) {
    unended_.push_back({lap.cause, lap.part, time_of(lap.begin), time_of(lap.end)});
    const double seconds = unended_.back().end - unended_.back().begin;
    for (double* total : lap.totals) *total += seconds, sample_.totals[total] += seconds;
  }

  const double horizon = std::max(0.0, time_of(batch.horizon));
  const double graph_begin = batch.graph_begin != nullptr ? time_of(batch.graph_begin) : horizon;
  std::vector<Ledger> added(ledgers_.size());
  book(unended_, 0, graph_begin, added);
  for (std::size_t part = 0; part < added.size(); ++part)
    ledgers_[part] += added[part], sample_.ledgers[part] += added[part];
  if (batch.graph_begin != nullptr) share_out(horizon - graph_begin);
  std::erase_if(unended_, [&](const Span& span) { return span.end <= horizon; });
  for (Span& span : unended_) span.begin -= horizon, span.end -= horizon;

  std::move(booked_.events.begin(), booked_.events.end(), std::back_inserter(spare_));
  booked_ = std::move(batch);
  pending_.pop_front();
}

void Timeline::share_out(double graph_seconds) {
  for (Ledger& ledger : sample_.ledgers) ledger[Cause::host] = 0;  // which a graph does away with
  const auto& first = sample_.ledgers.front().seconds;
  const double factor = graph_seconds / std::accumulate(first.begin(), first.end(), 0.0);
  for (std::size_t part = 0; part < ledgers_.size(); ++part) ledgers_[part] += sample_.ledgers[part] * factor;
  for (const auto& [total, seconds] : sample_.totals) *total += seconds * factor;
}

}  // namespace seam
