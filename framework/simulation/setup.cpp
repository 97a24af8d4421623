#include "seam/simulation/setup.hpp"

#include <fmt/format.h>

#include <cmath>

#include "seam/simulation/boundary.hpp"
#include "seam/simulation/point_input.hpp"
#include "seam/simulation/words.hpp"

namespace seam {
namespace {

constexpr double rounding = 1e-12;

/// Over an even lattice of cells, from wall to wall.
Formula::Range sampled_range(const Formula& formula, const Grid& grid) {
  const int gaps = grid.dims == 3 ? 24 : 128;
  const auto value_in = formula.sampler(grid);
  Formula::Range range{HUGE_VAL, -HUGE_VAL};
  for_each(Box{{}, {gaps + 1, gaps + 1, grid.dims == 3 ? gaps + 1 : 1}}, [&](Index cell) {
    for (int axis = 0; axis < 3; ++axis) cell[axis] = static_cast<int>((grid.cells[axis] - 1LL) * cell[axis] / gaps);
    const double value = value_in(cell, 0);
    range = range | Formula::Range{value, value};
  });
  return range;
}

}  // namespace

double SetupBase::spacing() const {
  for (int axis = 1; axis < grid().dims; ++axis)
    if (std::abs(grid().spacing[axis] / grid().spacing[0] - 1) > 1e-6)
      input_["grid"]["size"].refuse(
          fmt::format("{} needs one spacing along all axes; make size proportional to cells", problem_.solver));
  return grid().spacing[0];
}

Formula SetupBase::formula(const Entry& entry, std::optional<double> otherwise) const {
  return !entry && otherwise ? Formula(*otherwise, entry.origin()) : entry.field(grid().cells, grid().dims);
}

Formula::Range SetupBase::range_of(const Formula& formula) const {
  constexpr std::int64_t most_scanned_for_a_plan = 1 << 20;
  if (means_.is_only_planned && formula.distinct(grid().points()).volume() > most_scanned_for_a_plan) {
    problem_.is_estimated = true;
    return sampled_range(formula, grid());
  }
  const std::size_t field_bytes = grid().cells.product() * size_of(precision());
  if (!formula.constant() && field_bytes > means_.memory)
    input_["grid"]["cells"].refuse(fmt::format("each field needs {}, and the devices have {} free; use fewer cells",
                                               in_bytes(field_bytes), in_bytes(means_.memory)));
  const Ranks& ranks = means_.ranks;
  const Formula::Range own = formula.range(grid(), ranks.own(), ranks.count());
  return {ranks.least(own.least), ranks.greatest(own.greatest)};
}

Formula::Range SetupBase::positive_range_of(const Formula& formula) const {
  const Formula::Range range = range_of(formula);
  if (range.least <= 0)
    formula.origin().refuse(fmt::format("is as low as {:g}; it must be above 0 everywhere", range.least));
  return range;
}

Entry SetupBase::read_time(double stable) {
  Entry time = input_["time"];
  time.allow_only({"steps", "end", "dt"});
  if (!time["steps"] && !time["end"]) time["steps"].refuse("give time.steps, time.end or both");
  if (time["dt"] && time["dt"].positive() > stable * (1 + rounding))
    time["dt"].refuse(fmt::format("that is unstable; use at most {:.6g}, or leave it out", stable * (1 - 1e-5)));
  problem_.steps = time["steps"] ? time["steps"].integer(0, Problem::max_steps) : Problem::max_steps;
  claims_.time = true;
  return time;
}

double SetupBase::time_step(double stable, std::optional<double> usual) {
  constexpr double safety = 0.9;  // at the limit itself, the shortest waves never fade
  const Entry time = read_time(stable);
  const Entry end = time["end"];
  const Entry given = time["dt"];
  double dt = given ? given.positive() : usual.value_or(safety * stable);
  if (!(dt > 0 && std::isfinite(dt))) given.refuse("this problem sets no time step of its own, so give one");
  if (end) {
    const double needed = std::max(1.0, std::ceil(end.positive() / dt * (1 - rounding)));
    if (!time["steps"] && needed > Problem::max_steps)
      end.refuse(fmt::format("that is {:.3g} steps, and a run has at most 1e12", needed));
    if (needed <= static_cast<double>(problem_.steps)) {
      problem_.steps = static_cast<std::int64_t>(needed);
      if (!given) dt = end.positive() / needed;
    }
  }
  return problem_.dt = dt;
}

SetupBase::TimeLimits SetupBase::adapting_time(double stable) {
  const Entry time = read_time(stable);
  const TimeLimits limits{time["end"] ? time["end"].positive() : HUGE_VAL,
                          time["dt"] ? time["dt"].positive() : HUGE_VAL};
  if (!time["steps"] && limits.end / std::min(stable, limits.dt) > Problem::max_steps)
    time["end"].refuse("that is over 1e12 steps, which is the most that a run has");
  problem_.end = {TimeLeft::id.name, std::numeric_limits<double>::min()}, problem_.end_time = limits.end;
  return limits;
}

void SetupBase::steady() {
  if (input_["time"])
    input_["time"].refuse(fmt::format("{} solves in one step, and has no time; remove it", problem_.solver));
  claims_.time = problem_.is_steady = true;
  problem_.steps = 1, problem_.dt = 1;
}

FieldSetting& SetupBase::setting(const Id& id) { return problem_.fields[add_field(problem_, id)]; }

Formula SetupBase::read_initial(const Id& id, std::optional<double> otherwise) {
  const Entry entry = input_["initial"][id.name];
  FieldSetting& field = setting(id);
  claims_.initial.push_back(id.name);
  return field.initial = !entry && otherwise ? Formula(*otherwise, entry.origin())
                                             : entry.field(grid().points(field.staggered).size(), grid().dims);
}

void SetupBase::for_each_side(std::string_view kinds, const std::function<void(const Entry&, int, int)>& visit) {
  claims_.walls = true;
  read_sides(input_["boundary"], grid(), kinds, visit);
}

bool SetupBase::has_fixed_wall(std::string_view field) const {
  bool is_fixed = false;
  for (const auto& sides : read_walls_of(input_["boundary"], grid(), std::string(field), 0))
    is_fixed = is_fixed || sides[0].odd || sides[1].odd;
  return is_fixed;
}

void SetupBase::layer(int axis, int side, int cells, const Origin& origin) {
  auto& layers = problem_.grid.layers;
  layers[side][axis] = cells;
  if (const int both = layers[0][axis] + layers[1][axis]; cells > 1 && both >= grid().cells[axis])
    origin.refuse(fmt::format("the layers take {} of the {} along {}; make them thinner, or the grid larger", both,
                              counted(grid().cells[axis], "cell"), axis_name(axis)));
}

void SetupBase::points(const PointRules& rules) {
  if (problem_.dt == 0) throw std::logic_error("sources and receivers need a fixed time step: call time_step first");
  claims_.points = true;
  problem_.points = {rules};
  problem_.points = read_points(input_, problem_);
}

void SetupBase::refuse_precision_and_dims() const {
  input_["solver"].refuse(fmt::format("it is not built for {}D grids in {}; change grid.cells or precision",
                                      grid().dims, name_of(precision())));
}

std::vector<Entry> components(const Entry& list, int dims) {
  if (!list.is_list() || std::ssize(list.list()) != dims)
    list.refuse(fmt::format("give {} values in square brackets, one for each axis", dims));
  return list.list();
}

}  // namespace seam
