// A number, or a formula in x, y, z and t. Formulas are evaluated on the host, so every device gets the same bits.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "seam/input/error.hpp"
#include "seam/kernels/grid.hpp"
#include "seam/kernels/layout.hpp"

namespace seam {

/// Where a formula is evaluated: at the points of a field, or at their projections onto a wall.
struct Sampling {
  Grid grid;
  Axes staggered = 0;
  double time = 0;
  int wall_axis = -1, wall_side = 0;

  /// A point beyond a wall takes the position of the nearest within.
  double position(int axis, int i) const;
};

class Formula {
 public:
  static constexpr std::size_t max_length = 10'000;

  Formula() : Formula(0) {}
  explicit Formula(double value, Origin origin = {}) : constant_(value), origin_(std::move(origin)) {}
  /// Refuses a text that is not one expression in the `variables`, such as "xyt".
  Formula(std::string text, std::string_view variables, Origin origin);

  /// Its value, if that is the same everywhere and always.
  std::optional<double> constant() const { return constant_; }
  bool depends_on_time() const { return has(used_, 3); }
  const Origin& origin() const { return origin_; }

  /// `box`, cut to one point along each axis that it does not depend on.
  Box distinct(Box box) const;

  struct Target {
    Array array;
    Sampling sampling;
  };
  /// Writes `factor` times its value to each point of the targets, in parallel. Refuses a value that is not finite.
  void fill(std::span<const Target> targets, double factor = 1) const;

  struct Range {
    double least, greatest;
  };
  /// Over all cells of the grid.
  Range range(const Grid& grid) const;

 private:
  class Evaluator;

  std::string text_;
  unsigned used_ = 0;  // a bit for each of x, y, z and t
  std::optional<double> constant_;
  Origin origin_;
};

}  // namespace seam
