// How a solver turns the input into a problem.
#pragma once

#include <limits>
#include <span>

#include "seam/device/ranks.hpp"
#include "seam/input/input.hpp"
#include "seam/simulation/problem.hpp"

namespace seam {

/// What is there to read a problem with: the devices' memory, so that a grid far too large is not scanned, and the
/// ranks that share the scanning.
struct Means {
  std::size_t memory = std::numeric_limits<std::size_t>::max();
  Ranks ranks{};
  bool is_only_planned = false;  // so samples of a large grid will do
};

/// A solver's view of the input while it is being set up. solver.hpp adds the precision and the dimensions.
class SetupBase {
 public:
  /// What the solver has taken care of, and `read_problem` leaves alone.
  struct Claims {
    bool time = false, walls = false, points = false;
    std::vector<std::string_view> initial;
    std::map<std::string_view, std::string_view> homogeneous;  // fields, and those whose walls they follow
  };

  SetupBase(Problem& problem, Claims& claims, const Input& input, Means means)
      : problem_(problem), claims_(claims), input_(input), means_(std::move(means)) {}

  const Grid& grid() const { return problem_.grid; }
  /// The cells' edge. Refuses a grid on which that differs between axes.
  double spacing() const;
  Precision precision() const { return problem_.precision; }
  /// The table that is named after the solver.
  Entry input() const { return input_[problem_.solver]; }
  Entry grid_input() const { return input_["grid"]; }

  /// A number, a formula or a file, for the cells' centres. It is `otherwise` if the entry is missing.
  Formula formula(const Entry& entry, std::optional<double> otherwise = std::nullopt) const;
  /// Over all cells.
  Formula::Range range_of(const Formula& formula) const;
  /// Returns the range, and refuses a formula that is not above 0 everywhere.
  Formula::Range positive_range_of(const Formula& formula) const;

  /// Reads [time], and returns the time step. One above `stable` is refused, and without any it is `usual`.
  double time_step(double stable = HUGE_VAL, std::optional<double> usual = std::nullopt);
  /// The problem has no time, and one step solves it.
  void steady();

  /// Makes `F` a coefficient or a scratch field: it starts as `formula`, and is not written to snapshots.
  template <class F>
  void give(Formula formula = Formula()) {
    FieldSetting& field = setting(F::id);
    field.is_state = false, field.initial = std::move(formula);
  }
  /// Reads a field's entry in [initial] now. Snapshots list such fields first, in this order.
  template <class F>
  Formula initial(std::optional<double> otherwise = 0) {
    return read_initial(F::id, otherwise);
  }
  /// `value` may depend on the grid that it is handed, but on no other.
  template <class P>
  void profile(std::function<double(const Grid&, int index)> value) {
    problem_.profiles[P::id.name] = {P::id.axis, std::move(value)};
  }
  /// Reports a scalar at the end of a run, and in its time series.
  template <class S>
  void show() {
    problem_.shown_scalars.push_back(S::id.name);
  }

  /// Runs `body` once, before the first step.
  void at_start(Sequence body) { std::ranges::move(body, std::back_inserter(problem_.start)); }
  /// Runs `body` before fields or scalars are looked at. The step must not depend on what it writes.
  void before_output(Sequence body) { std::ranges::move(body, std::back_inserter(problem_.output)); }

  /// For a solver with walls of its own kinds: `read(entry)` of the narrowest entry of [boundary] for each side that is
  /// not periodic. All fields are then even at all walls, unless `wall` says otherwise.
  template <class Read>
  auto sides(std::string_view kinds, Read&& read) {
    BySide<std::optional<std::invoke_result_t<Read, Entry>>> all;
    for_each_side(kinds, [&](const Entry& entry, int axis, int side) { all[axis][side] = read(entry); });
    return all;
  }
  template <class F>
  void wall(int axis, int side, const WallSetting& wall) {
    setting(F::id).walls[axis][side] = wall;
  }
  /// Gives the scratch field `F` the kinds of wall that `Like` has, with values of 0.
  template <class F, class Like>
  void homogeneous_walls() {
    claims_.homogeneous[F::id.name] = Like::id.name;
  }
  /// Whether [boundary] fixes the value of `F` on any wall.
  template <class F>
  bool is_anchored() const {
    return has_fixed_wall(F::id.name);
  }
  /// Makes the cells along a wall a layer. `origin` is blamed if the two layers of an axis overlap.
  void layer(int axis, int side, int cells, const Origin& origin = {});

  /// Comes after `time_step`.
  void points(const PointRules& rules);

  [[noreturn]] void refuse_precision_and_dims() const;

 protected:
  struct TimeLimits {
    double end, dt;  // infinite unless given
  };
  /// Reads [time] for a step that adapts, and is never above `stable`.
  TimeLimits adapting_time(double stable);

 private:
  FieldSetting& setting(const Id& id);
  Formula read_initial(const Id& id, std::optional<double> otherwise);
  void for_each_side(std::string_view kinds, const std::function<void(const Entry&, int axis, int side)>& visit);
  bool has_fixed_wall(std::string_view field) const;
  Entry read_time(double stable);

  Problem& problem_;
  Claims& claims_;
  const Input& input_;
  Means means_;
};

/// A list with a number for each axis.
std::vector<Entry> components(const Entry& list, int dims);

struct Solver {
  std::string_view name;
  std::function<Sequence(SetupBase&)> set_up;
};

/// Ranks with different inputs would plan differently, and wait for each other for ever. All call it together.
void refuse_unless_alike(const Input& input, const Ranks& ranks);

/// Reads all but [run] and [output]. All of the ranks call it together.
Problem read_problem(const Input& input, std::span<const Solver> solvers, const Means& means = {});

}  // namespace seam
