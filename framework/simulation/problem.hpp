// What is simulated. Nothing here depends on how the work is cut, and the result depends on nothing else.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "seam/input/input.hpp"
#include "seam/simulation/sequence.hpp"

namespace seam {

struct WallSetting {
  bool odd = false;
  Formula value{};  // on the wall if it is odd, else the outward gradient
};

/// By axis, then side.
template <class Value>
using BySide = std::array<std::array<Value, 2>, 3>;

struct FieldSetting {
  std::string name;
  Axes staggered = centres;
  bool is_state = true;  // read from [initial] and [boundary], and written to snapshots
  Formula initial;
  BySide<WallSetting> walls{};
  int region = everywhere;
};

using Position = std::array<double, 3>;

/// What a point source does to one field: at each point it adds `gain` times its signal, as a density.
struct Feed {
  std::string_view field;
  std::function<double(Index)> gain;
};

struct PointSource {
  Position position;
  std::function<double(std::int64_t step)> signal;
  std::vector<Feed> feeds;
};

/// How a solver takes [[source]] and [[receiver]].
struct PointRules {
  int radius = 1;                          // 1 interpolates linearly, and 4 with a windowed sinc
  double moment = 0;                       // within the step, as a share of it, at which signals are sampled
  std::vector<std::string_view> recorded;  // fields
  std::function<std::vector<Feed>(const Entry& source)> feeds;  // kept for later sources, so it owns what it needs
};

struct PointSettings : PointRules {
  std::vector<PointSource> sources{};
  std::vector<Position> receivers{};

  bool empty() const { return sources.empty() && receivers.empty(); }
  std::int64_t traces() const { return std::ssize(receivers) * std::ssize(recorded); }
};

struct ProfileSetting {
  int axis = 0;
  std::function<double(const Grid&, int index)> value;
};

/// The scalars of a time step that adapts.
using TimeStep = Scalar<"dt">;
using Time = Scalar<"time">;
using TimeLeft = Scalar<"time_left">;

struct Problem {
  std::string solver;
  Precision precision = Precision::f64;
  Grid grid;
  double dt = 0;           // 0 if it adapts
  std::int64_t steps = 0;  // at most, if there is an `end`
  std::optional<Condition> end;
  double end_time = HUGE_VAL;  // that the condition stands for
  bool is_steady = false;      // a step solves it, and leaves little for the next
  bool is_estimated = false;   // its time step rests on samples of a field
  std::vector<FieldSetting> fields;
  std::map<std::string_view, ProfileSetting> profiles;
  std::vector<std::string_view> scalars, shown_scalars;
  PointSettings points;
  Sequence start, step, output;

  static constexpr std::int64_t max_steps = 1'000'000'000'000;

  /// -1 if there is none.
  int field_named(std::string_view name) const;
  /// The axes along which any field is staggered. All fields have room for those points, so that they share a layout.
  Axes staggered() const;
  /// The first wall that depends on the time, or null.
  const Formula* changing_wall() const;
  /// Whether no stage ever writes it.
  bool is_constant(int field) const;
  /// Why it cannot run on a GPU, or on the CPU; empty if it can.
  std::string obstacle_on(bool is_gpu) const;
  /// The pieces of `box` in which a field exists.
  std::vector<Box> pieces_of(int field, const Box& box) const { return grid.in_layers(box, fields[field].region); }

  /// `visit(chain, times)` as in the free function, for the step's chains first.
  template <class Visit>
  void for_each_chain(Visit&& visit) const {
    seam::for_each_chain(step, steps, visit);
    seam::for_each_chain(start, 1, visit), seam::for_each_chain(output, 1, visit);
  }
  template <class Visit>
  void for_each_action(Visit&& visit) const {
    for (const Sequence* body : {&start, &step, &output}) seam::for_each_action(*body, visit);
  }
};

/// Returns the field's number, and lists it if it is new.
int add_field(Problem& problem, const Id& id);

}  // namespace seam
