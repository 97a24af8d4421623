// What is simulated. Nothing here depends on how the work is cut, and the result depends on nothing else.
#pragma once

#include <functional>
#include <limits>
#include <span>
#include <string>

#include "seam/input/input.hpp"
#include "seam/simulation/sequence.hpp"

namespace seam {

struct WallSetting {
  bool odd = false;
  Formula value;  // on the wall if it is odd, else the outward gradient
};

struct FieldSetting {
  std::string name;
  Axes staggered = centres;
  bool is_state = true;  // read from [initial] and [boundary], and written to snapshots
  Formula initial;
  std::array<std::array<WallSetting, 2>, 3> walls{};
};

struct Problem {
  std::string solver;
  Precision precision = Precision::f64;
  Grid grid;
  double dt = 0;
  std::int64_t steps = 0;
  std::vector<FieldSetting> fields;
  Sequence step;

  /// -1 if there is none.
  int field_named(std::string_view name) const;
  /// The axes along which any field is staggered. All fields have room for those points, so that they share a layout.
  Axes staggered() const;
};

/// A solver's view of the input while it is being set up. solver.hpp adds the precision and the dimensions.
class SetupBase {
 public:
  SetupBase(Problem& problem, const Input& input, std::size_t memory)
      : problem_(problem), input_(input), memory_(memory) {}

  const Grid& grid() const { return problem_.grid; }
  Precision precision() const { return problem_.precision; }
  /// The table that is named after the solver.
  Entry input() const { return input_[problem_.solver]; }

  /// Reads [time], and returns the time step. One above `stable` is refused.
  double time_step(double stable = std::numeric_limits<double>::infinity());

  /// Over all cells.
  Formula::Range range_of(const Formula& formula) const;

  /// Makes `F` a coefficient or a scratch field: it starts as `formula`, and is not written to snapshots.
  template <class F>
  void give(Formula formula = Formula()) {
    problem_.fields.push_back({std::string(F::id.name), F::id.staggered, false, std::move(formula)});
  }

  [[noreturn]] void refuse_precision_and_dims() const;

 private:
  Problem& problem_;
  const Input& input_;
  std::size_t memory_;
};

struct Solver {
  std::string_view name;
  std::function<Sequence(SetupBase&)> set_up;
};

/// Reads all but [run] and [output]. `memory` is what the devices have, so that a grid far too large is not scanned.
Problem read_problem(const Input& input, std::span<const Solver> solvers,
                     std::size_t memory = std::numeric_limits<std::size_t>::max());

}  // namespace seam
