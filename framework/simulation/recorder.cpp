#include "seam/simulation/recorder.hpp"

namespace seam {

Recorder::Recorder(const Plan& plan, std::vector<PartPoints*> parts, Ranks ranks)
    : plan_(plan), parts_(std::move(parts)), ranks_(std::move(ranks)) {
  for (const PartPoints* part : parts_)
    for (int place = 0; place < std::ssize(part->terms()); ++place)
      terms_.push_back({part->terms()[place], static_cast<int>(part->terms().size()), place});
  terms_ = ranks_.gather(terms_);
  for (std::int64_t i = 0; i < std::ssize(terms_); ++i) terms_[i].before = i - terms_[i].place;
  std::ranges::sort(terms_, {}, [](const Located& term) { return std::pair(term.trace, term.order); });
  clear();
}

void Recorder::clear() {
  const PointSettings& points = plan_.problem.points;
  series_ = {plan_.problem.precision, points.receivers, {points.recorded.begin(), points.recorded.end()}, {}, {}, {}};
  if (ranks_.is_first()) series_.traces.resize(points.traces());
}

std::int64_t Recorder::longest_stretch() const {
  const int pair_of_passes = 2 * plan_.fuse;
  return PartPoints::ring_steps(plan_) / pair_of_passes * pair_of_passes;
}

void Recorder::prepare(std::int64_t first_step, std::int64_t steps) {
  const std::vector<PointSource>& sources = plan_.problem.points.sources;
  const std::int64_t ring = PartPoints::ring_steps(plan_);
  std::vector<double> signals(ring * sources.size());
  for (std::int64_t step = first_step; step < first_step + steps; ++step)
    for (std::size_t i = 0; i < sources.size(); ++i)
      signals[step % ring * sources.size() + i] = sources[i].signal(step);
  for (PartPoints* part : parts_) part->load(signals);
}

void Recorder::collect(std::int64_t first_step, std::int64_t steps) {
  if (plan_.problem.points.receivers.empty()) return;
  std::vector<double> values;
  for (PartPoints* part : parts_) std::ranges::copy(part->collect(first_step, steps), std::back_inserter(values));
  if (ranks_.are_several()) values = ranks_.gather(values);
  if (!ranks_.is_first()) return;

  const std::size_t known = series_.times.size();
  for (std::int64_t n = 1; n <= steps; ++n)
    series_.times.push_back(static_cast<double>(first_step + n) * plan_.problem.dt);
  for (std::vector<double>& trace : series_.traces) trace.resize(series_.times.size());
  for (const Located& term : terms_) {
    double* sums = &series_.traces[term.trace][known];
    const double* own = &values[steps * term.before + term.place];
    for (std::int64_t n = 0; n < steps; ++n) sums[n] = fma(term.weight, own[n * term.stride], sums[n]);
  }
}

}  // namespace seam
