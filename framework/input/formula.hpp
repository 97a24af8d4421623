// A number, a formula in x, y, z and t, a file or a function. The host evaluates all, so devices get the same bits.
#pragma once

#include <functional>
#include <memory>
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
  /// The field's point that is nearest to that position.
  int nearest(int axis, int i) const;
};

class Expression;
class FieldFile;

class Formula {
 public:
  static constexpr std::size_t max_length = 10'000;
  /// Several threads call it at once.
  using Function = std::function<double(double x, double y, double z)>;

  Formula() : Formula(0) {}
  explicit Formula(double value, Origin origin = {}) : constant_(value), origin_(std::move(origin)) {}
  /// Refuses a text that is not one expression in the `variables`, such as "xyt".
  Formula(std::string text, std::string_view variables, Origin origin);
  Formula(std::shared_ptr<const FieldFile> file, Origin origin)
      : used_(all_axes), origin_(std::move(origin)), file_(std::move(file)) {}
  Formula(Function function, Origin origin)
      : used_(all_axes), origin_(std::move(origin)), function_(std::move(function)) {}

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

    Range operator|(const Range& other) const {
      return {std::min(least, other.least), std::max(greatest, other.greatest)};
    }
  };
  /// Over all cells of the grid, or over one of so many shares of them.
  Range range(const Grid& grid, int share = 0, int shares = 1) const;

  /// For a few values, on one thread at a time. Beyond a wall, it gives that of the nearest cell.
  std::function<double(Index cell, double time)> sampler(const Grid& grid) const;

 private:
  class Evaluator;

  unsigned used_ = 0;  // a bit for each of x, y, z and t
  std::optional<double> constant_;
  Origin origin_;
  std::shared_ptr<const Expression> expression_;
  std::shared_ptr<const FieldFile> file_;
  Function function_;
};

}  // namespace seam
