#include "seam/timing/timeline.hpp"

#include <algorithm>
#include <iterator>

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
  open_.laps.push_back({since, end, cause, part, std::move(totals)});
  return end;
}

void Timeline::start(Queue& queue) {
  open_.horizon = mark(queue);
  open_.horizon->synchronize();
  booked_ = std::exchange(open_, {});
}

void Timeline::end_batch(Mark horizon) {
  constexpr std::size_t batches_ahead = 3;
  open_.horizon = horizon;
  pending_.push_back(std::exchange(open_, {}));
  if (pending_.size() > batches_ahead) book_oldest();
}

void Timeline::stop(Queue& queue) {
  end_batch(mark(queue));
  while (!pending_.empty()) book_oldest();
}

void Timeline::book_oldest() {
  Batch& batch = pending_.front();
  for (const auto& event : batch.events) event->synchronize();
  const auto time_of = [&](Mark mark) { return mark->seconds_since(*booked_.horizon); };
  for (const Lap& lap : batch.laps) {
    unended_.push_back({lap.cause, lap.part, time_of(lap.begin), time_of(lap.end)});
    for (double* total : lap.totals) *total += unended_.back().end - unended_.back().begin;
  }

  const double horizon = std::max(0.0, time_of(batch.horizon));
  book(unended_, 0, horizon, ledgers_);
  std::erase_if(unended_, [&](const Span& span) { return span.end <= horizon; });
  for (Span& span : unended_) span.begin -= horizon, span.end -= horizon;

  std::move(booked_.events.begin(), booked_.events.end(), std::back_inserter(spare_));
  booked_ = std::move(batch);
  pending_.pop_front();
}

}  // namespace seam
