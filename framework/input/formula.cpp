#include "seam/input/formula.hpp"

#include <fmt/ranges.h>
#include <muParser.h>

#include <atomic>
#include <bit>
#include <cmath>
#include <numbers>
#include <span>

#include "seam/device/host.hpp"
#include "seam/input/field_file.hpp"

namespace seam {
namespace {

constexpr std::string_view all_variables = "xyzt";
constexpr std::int64_t points_per_task = 1 << 15;

/// Rows run along x, unless the box is a wall across it.
int row_axis(const Box& box) { return box.size().x == 1 ? 1 : 0; }

/// Most calls in a formula see the same few arguments in every row, as sin(x) * exp(y) does, so each thread remembers
/// its latest results.
template <double (*Function)(double)>
double remembered(double argument) {
  struct Entry {
    std::uint64_t bits = 0;
    double result = Function(0);
  };
  constexpr int index_bits = 14;
  thread_local std::vector<Entry> entries(1 << index_bits, Entry{});
  const auto bits = std::bit_cast<std::uint64_t>(argument);
  Entry& entry = entries[bits * 0x9E3779B97F4A7C15 >> (64 - index_bits)];
  if (entry.bits != bits) entry = {bits, Function(argument)};
  return entry.result;
}

}  // namespace

/// One thread's parser.
class Formula::Evaluator {
 public:
  explicit Evaluator(const Formula& formula) : formula_(formula) {
    for (std::size_t i = 0; i < all_variables.size(); ++i) parser_.DefineVar({all_variables[i]}, &variables_[i]);
    parser_.DefineConst("pi", std::numbers::pi);
    parser_.DefineConst("_pi", std::numbers::pi);  // muparser's own has 13 digits
    parser_.DefineConst("e", std::numbers::e);
    parser_.DefineFun("sin", remembered<std::sin>);
    parser_.DefineFun("cos", remembered<std::cos>);
    parser_.DefineFun("exp", remembered<std::exp>);
    parser_.DefineFun("erf", remembered<std::erf>);
    parser_.DefineFun("floor", static_cast<double (*)(double)>(std::floor));
    parser_.DefineFun("ceil", static_cast<double (*)(double)>(std::ceil));
    parser_.SetExpr(formula.text_);
  }

  mu::Parser& parser() { return parser_; }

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
    std::vector<double> places(box.size()[axis]);
    std::vector<double> values(places.size(), formula_.constant_.value_or(0));
    for (int i = 0; i < box.size()[axis]; ++i) places[i] = sampling.position(axis, box.low[axis] + i);
    for_each(box.with(axis, box.low[axis], box.low[axis] + 1), [&](Index first) {
      variables_ = {sampling.position(0, first.x), sampling.position(1, first.y), sampling.position(2, first.z),
                    sampling.time};
      if (has(formula_.used_, axis))
        for (std::size_t i = 0; i < places.size(); ++i) variables_[axis] = places[i], values[i] = evaluate();
      else if (!formula_.constant_)
        std::fill(values.begin(), values.end(), evaluate());
      take(first, std::span<const double>(values));
    });
  }

  [[noreturn]] void refuse(double value, Index point, const Sampling& sampling) const {
    formula_.origin_.refuse(fmt::format("is {} at x = {:g}, y = {:g}, z = {:g}, t = {:g}; it must be finite everywhere",
                                        value, sampling.position(0, point.x), sampling.position(1, point.y),
                                        sampling.position(2, point.z), sampling.time));
  }

 private:
  double evaluate() const {
    return formula_.function_ ? formula_.function_(variables_[0], variables_[1], variables_[2]) : parser_.Eval();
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
  mu::Parser parser_;
  std::array<double, 4> variables_{};
};

double Sampling::position(int axis, int i) const {
  if (axis == wall_axis) return wall_side * grid.cells[axis] * grid.spacing[axis];
  return grid.position(axis, nearest(axis, i), staggered);
}

int Sampling::nearest(int axis, int i) const {
  const int last = grid.points(staggered).high[axis] - 1;
  return axis == wall_axis ? wall_side * last : std::clamp(grid.wrap(axis, i), 0, last);
}

Formula::Formula(std::string text, std::string_view variables, Origin origin)
    : text_(std::move(text)), origin_(std::move(origin)) {
  if (text_.size() > max_length) origin_.refuse(fmt::format("a formula has at most {} characters", max_length));
  // As they come with a formula that is pasted from a page.
  for (const auto& [pasted, meant] : {std::pair<std::string_view, const char*>{"\u00a0", " "}, {"\u2212", "-"}})
    for (std::size_t at = 0; (at = text_.find(pasted, at)) != std::string::npos;)
      text_.replace(at, pasted.size(), meant);
  if (text_.find("**") != std::string::npos) origin_.refuse("write a power as x^2, not as x**2");
  for (std::size_t i = text_.find('='); i != std::string::npos; i = text_.find('=', i + 2))
    if (text_[i + 1] != '=' && (i == 0 || std::string_view("<>!").find(text_[i - 1]) == std::string::npos))
      origin_.refuse("a formula cannot assign: compare with ==, not with =");
  try {
    Evaluator evaluator(*this);
    for (const auto& [name, address] : evaluator.parser().GetUsedVar()) {
      if (name.size() != 1 || variables.find(name) == std::string_view::npos)
        origin_.refuse(fmt::format("\"{}\" uses {}; its variables are {}", text_, name, fmt::join(variables, ", ")));
      used_ |= 1U << all_variables.find(name);
    }
    const double value = evaluator.parser().Eval();
    if (evaluator.parser().GetNumResults() != 1)
      origin_.refuse(fmt::format("\"{}\" is a list; write decimals with a point, as in 0.5", text_));
    if (used_ == 0 && !std::isfinite(value))
      origin_.refuse(fmt::format("\"{}\" is {}; it must be finite", text_, value));
    if (used_ == 0) constant_ = value;
  } catch (const mu::ParserError& error) {
    origin_.refuse(fmt::format("cannot read the formula \"{}\": {}", text_, error.GetMsg()));
  }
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
    for (const Box& box : chunks(target.array.layout.box, points_per_task)) tasks.emplace_back(&target, box);
  }
  Evaluator::share(*this, tasks.size(), points, [&](Evaluator& evaluator, std::size_t task) {
    const Target& target = *tasks[task].first;
    const Box& box = tasks[task].second;
    const int axis = row_axis(box);
    const std::int64_t stride = target.array.layout.stride(axis);
    with_real(target.array.precision, [&]<class Real>(Real /*zero*/) {
      evaluator.for_each_row(box, target.sampling, [&](Index first, std::span<const double> values) {
        Real* row = &target.array.at<Real>(first);
        for (int i = 0; i < std::ssize(values); ++i)
          if (const Real value = row[i * stride] = static_cast<Real>(factor * values[i]); !std::isfinite(value))
            evaluator.refuse(value, first.with(axis, first[axis] + i), target.sampling);
      });
    });
  });
}

Formula::Range Formula::range(const Grid& grid, int share, int shares) const {
  const Box points = distinct(grid.points());
  const std::vector<Box> all = chunks(points, points_per_task);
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
