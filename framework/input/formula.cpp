#include "seam/input/formula.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <span>

#include "seam/device/host.hpp"
#include "seam/input/expression.hpp"
#include "seam/input/field_file.hpp"

namespace seam {
namespace {

constexpr int time_variable = 3;
constexpr std::int64_t points_per_task = 1 << 15;

/// Rows run along x, unless the box is a wall across it.
int row_axis(const Box& box) { return box.size().x == 1 ? 1 : 0; }

/// Short rows stay in the cache, and give a task many over which to keep the terms that they share.
std::vector<Box> tiles_of(const Box& box) {
  constexpr int longest_row = 1024;
  const int axis = row_axis(box);
  std::vector<Box> tiles;
  for (int low = box.low[axis]; low < box.high[axis]; low += longest_row) {
    const int length = std::min(longest_row, box.high[axis] - low);
    const std::int64_t points = std::min<std::int64_t>(points_per_task, length * longest_row);
    std::ranges::copy(chunks(box.with(axis, low, low + length), points), std::back_inserter(tiles));
  }
  return tiles;
}

/// Returns whether all are finite. It has no early exit, so that it vectorises.
template <class Real>
bool store_row(std::span<const double> values, double factor, Real* row, std::int64_t stride) {
  std::int64_t finite = 0;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const Real value = row[i * stride] = static_cast<Real>(factor * values[i]);
    finite += std::abs(value) <= std::numeric_limits<Real>::max() ? 1 : 0;
  }
  return finite == std::ssize(values);
}

}  // namespace

/// What one thread needs to evaluate a formula.
class Formula::Evaluator {
 public:
  explicit Evaluator(const Formula& formula) : formula_(formula) {
    if (formula.expression_) evaluation_.emplace(*formula.expression_);
  }

  static std::vector<Box> tasks_in(const Formula& formula, const Box& box) {
    return formula.file_ ? formula.file_->blocks_of(box, points_per_task) : tiles_of(box);
  }

  /// Shares tasks, which have `points` in all, among as many threads as are worth starting.
  template <class Task>
  static void share(const Formula& formula, std::size_t tasks, std::int64_t points, Task&& task) {
    std::atomic<std::size_t> next = 0;
    const auto threads = std::min<std::int64_t>(ceil_div(points, points_per_task), host_threads());
    run_together(static_cast<int>(threads), [&](int /*thread*/) {
      Evaluator evaluator(formula);
      for (std::size_t i = next++; i < tasks; i = next++) task(evaluator, i);
    });
  }

  /// Calls `take(first, values)` for each row of `box`, along its `row_axis`.
  template <class Take>
  void for_each_row(const Box& box, const Sampling& sampling, Take&& take) {
    if (formula_.file_) return for_each_row_in_file(box, sampling, take);
    const int axis = row_axis(box);
    const int length = box.size()[axis];
    places_.resize(length), values_.resize(length);
    for (int i = 0; i < length; ++i) places_[i] = sampling.position(axis, box.low[axis] + i);
    if (evaluation_) evaluation_->set(axis, places_), evaluation_->set(time_variable, {&sampling.time, 1});
    for_each(box.with(axis, box.low[axis], box.low[axis] + 1), [&](Index first) {
      take(first,
           row_through({sampling.position(0, first.x), sampling.position(1, first.y), sampling.position(2, first.z)},
                       axis));
    });
  }

  [[noreturn]] void refuse(double value, Index point, const Sampling& sampling) const {
    formula_.origin_.refuse(fmt::format("is {} at x = {:g}, y = {:g}, z = {:g}, t = {:g}; it must be finite everywhere",
                                        value, sampling.position(0, point.x), sampling.position(1, point.y),
                                        sampling.position(2, point.z), sampling.time));
  }

 private:
  std::span<const double> row_through(std::array<double, 3> place, int axis) {
    if (formula_.function_) {
      for (std::size_t i = 0; i < places_.size(); ++i)
        place[axis] = places_[i], values_[i] = formula_.function_(place[0], place[1], place[2]);
      return values_;
    }
    if (formula_.constant_) return filled_with(*formula_.constant_);
    for (int other = 0; other < 3; ++other)
      if (other != axis) evaluation_->set(other, {&place[other], 1});
    const Expression::Row row = evaluation_->result();
    return row.size() == 1 ? filled_with(row.front()) : row;
  }

  std::span<const double> filled_with(double value) {
    std::fill(values_.begin(), values_.end(), value);
    return values_;
  }

  template <class Take>
  void for_each_row_in_file(const Box& box, const Sampling& sampling, Take& take) const {
    std::array<std::vector<int>, 3> indices;
    for (int axis = 0; axis < 3; ++axis)
      for (int i = box.low[axis]; i < box.high[axis]; ++i) indices[axis].push_back(sampling.nearest(axis, i));
    const std::vector<double> values = formula_.file_->values_at(indices);
    const int axis = row_axis(box);
    for_each(box.with(axis, box.low[axis], box.low[axis] + 1), [&](Index first) {
      take(first, std::span(values).subspan(Layout::dense(box).offset(first), box.size()[axis]));
    });
  }

  const Formula& formula_;
  std::optional<Expression::Evaluation> evaluation_;
  std::vector<double> places_, values_;  // of a row
};

double Sampling::position(int axis, int i) const {
  if (axis == wall_axis) return wall_side * grid.cells[axis] * grid.spacing[axis];
  return grid.position(axis, nearest(axis, i), staggered);
}

int Sampling::nearest(int axis, int i) const {
  const int last = grid.points(staggered).high[axis] - 1;
  return axis == wall_axis ? wall_side * last : std::clamp(grid.wrap(axis, i), 0, last);
}

Formula::Formula(std::string text, std::string_view variables, Origin origin) : origin_(std::move(origin)) {
  if (text.size() > max_length) origin_.refuse(fmt::format("a formula has at most {} characters", max_length));
  expression_ = std::make_shared<const Expression>(std::move(text), variables, origin_);
  used_ = expression_->used();
  if (used_ == 0) constant_ = Expression::Evaluation(*expression_).result().front();
}

Box Formula::distinct(Box box) const {
  for (int axis = 0; axis < 3; ++axis)
    if (!has(used_, axis)) box.high[axis] = box.low[axis] + 1;
  return box;
}

void Formula::fill(std::span<const Target> targets, double factor) const {
  std::vector<std::pair<const Target*, Box>> tasks;
  std::int64_t points = 0;
  for (const Target& target : targets) {
    points += target.array.layout.box.volume();
    for (const Box& box : Evaluator::tasks_in(*this, target.array.layout.box)) tasks.emplace_back(&target, box);
  }
  Evaluator::share(*this, tasks.size(), points, [&](Evaluator& evaluator, std::size_t task) {
    const Target& target = *tasks[task].first;
    const Box& box = tasks[task].second;
    const int axis = row_axis(box);
    const std::int64_t stride = target.array.layout.stride(axis);
    with_real(target.array.precision, [&]<class Real>(Real /*zero*/) {
      evaluator.for_each_row(box, target.sampling, [&](Index first, std::span<const double> values) {
        Real* row = &target.array.at<Real>(first);
        if (store_row(values, factor, row, stride)) return;
        int i = 0;
        while (std::isfinite(row[i * stride])) ++i;
        evaluator.refuse(row[i * stride], first.with(axis, first[axis] + i), target.sampling);
      });
    });
  });
}

Formula::Range Formula::range(const Grid& grid, int share, int shares) const {
  const Box points = distinct(grid.points());
  const std::vector<Box> all = Evaluator::tasks_in(*this, points);
  const std::span boxes(all.begin() + std::ssize(all) * share / shares,
                        all.begin() + std::ssize(all) * (share + 1) / shares);
  constexpr Range none{HUGE_VAL, -HUGE_VAL};
  std::vector<Range> ranges(boxes.size(), none);
  Evaluator::share(*this, boxes.size(), points.volume(), [&](Evaluator& evaluator, std::size_t task) {
    const int axis = row_axis(boxes[task]);
    Range range = none;
    evaluator.for_each_row(boxes[task], {grid}, [&](Index first, std::span<const double> values) {
      for (int i = 0; i < std::ssize(values); ++i) {
        if (!std::isfinite(values[i])) evaluator.refuse(values[i], first.with(axis, first[axis] + i), {grid});
        range = range | Range{values[i], values[i]};
      }
    });
    ranges[task] = range;
  });
  Range whole = none;
  for (const Range& range : ranges) whole = whole | range;
  return whole;
}

std::function<double(Index, double)> Formula::sampler(const Grid& grid) const {
  const auto own = std::make_shared<Formula>(*this);
  return [own, evaluator = std::make_shared<Evaluator>(*own), grid](Index cell, double time) {
    const Sampling sampling{grid, 0, time};
    double value = 0;
    evaluator->for_each_row({cell, cell + Index{1, 1, 1}}, sampling,
                            [&](Index /*first*/, auto row) { value = row[0]; });
    if (!std::isfinite(value)) evaluator->refuse(value, cell, sampling);
    return value;
  };
}

}  // namespace seam
