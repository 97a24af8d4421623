#include "seam/simulation/problem.hpp"

#include <fmt/format.h>

#include <cmath>

#include "seam/kernels/stages.hpp"
#include "seam/simulation/boundary.hpp"
#include "seam/simulation/words.hpp"

namespace seam {
namespace {

constexpr std::int64_t max_steps = 1'000'000'000'000;

/// Within these limits, the square of a spacing neither overflows nor vanishes.
double read_length(const Entry& entry) {
  if (entry.number() < 1e-100 || entry.number() > 1e100) entry.refuse("give a length from 1e-100 to 1e100");
  return entry.number();
}

Grid read_grid(const Entry& table) {
  constexpr int max_cells_per_axis = 1 << 30;
  constexpr double max_cells = 1e15;
  table.allow_only({"cells", "size"});
  const Entry cells = table["cells"];
  const std::vector<Entry> counts = cells.is_list() ? cells.list() : std::vector<Entry>{};
  if (counts.size() != 2 && counts.size() != 3) cells.refuse("give two or three counts, as in [256, 192, 128]");
  Grid grid;
  grid.dims = static_cast<int>(counts.size());
  for (int axis = 0; axis < grid.dims; ++axis)
    grid.cells[axis] = static_cast<int>(counts[axis].integer(1, max_cells_per_axis));
  if (1.0 * grid.cells.x * grid.cells.y * grid.cells.z > max_cells) cells.refuse("a grid has at most 1e15 cells");

  const Entry size = table["size"];
  if (size && size.list().size() != counts.size()) size.refuse(fmt::format("give {} lengths, as for cells", grid.dims));
  for (int axis = 0; axis < grid.dims; ++axis)
    grid.spacing[axis] = size ? read_length(size.list()[axis]) / grid.cells[axis] : 1.0 / grid.cells.x;
  return grid;
}

/// Returns the axes along which a use reads other cells.
Axes check_reach(const Problem& problem, const Chain& chain, const Use& use, const Entry& cells) {
  Axes reached = 0;
  for (int axis = 0; axis < problem.grid.dims; ++axis) {
    const int radius = max(use.footprint.below, use.footprint.above)[axis];
    if (radius > 0) reached |= 1U << axis;
    // An image must lie within the opposite wall.
    const int needed = radius + (has(staggered_axes(chain.uses), axis) ? 1 : 0);
    if (problem.grid.cells[axis] < needed)
      cells.refuse(
          fmt::format("the {} stencil needs at least {} cells along {}", problem.solver, needed, axis_name(axis)));
  }
  return reached;
}

/// Lists the fields that the stages use, and returns for each the axes along which it needs walls.
std::vector<Axes> gather_fields(Problem& problem, const Entry& cells) {
  std::vector<Axes> walled;
  for_each_chain(problem.step, 1, [&](const Chain& chain, std::int64_t /*times*/) {
    for (const Use& use : chain.uses) {
      if (use.role == Role::reduce) continue;
      if (problem.field_named(use.id.name) < 0)
        problem.fields.push_back({std::string(use.id.name), use.id.staggered, true, Formula()});
      const int field = problem.field_named(use.id.name);
      if ((problem.fields[field].staggered &= (1U << problem.grid.dims) - 1) != use.id.staggered)
        throw std::logic_error(fmt::format("two different fields are named {}", use.id.name));
      walled.resize(problem.fields.size());
      walled[field] |= check_reach(problem, chain, use, cells);
    }
  });
  walled.resize(problem.fields.size());
  return walled;
}

bool computes(const Sequence& body, std::string_view maximum) {
  return std::any_of(body.begin(), body.end(), [&](const Action& action) {
    return action.chain ? action.chain->reduction() == maximum : computes(action.body, maximum);
  });
}

void check_conditions(const Sequence& body) {
  for (const Action& action : body) {
    if (action.condition && !computes(action.body, action.condition->maximum))
      throw std::logic_error(
          fmt::format("a loop waits for {}, which none of its stages reduces", action.condition->maximum));
    check_conditions(action.body);
  }
}

}  // namespace

int Problem::field_named(std::string_view name) const {
  const auto found = std::find_if(fields.begin(), fields.end(), [&](const auto& field) { return field.name == name; });
  return found == fields.end() ? -1 : static_cast<int>(found - fields.begin());
}

Axes Problem::staggered() const {
  Axes axes = 0;
  for (const FieldSetting& field : fields) axes |= field.staggered;
  return axes;
}

double SetupBase::time_step(double stable) {
  const Entry time = input_["time"];
  time.allow_only({"steps", "end", "dt"});
  const Entry steps = time["steps"];
  const Entry end = time["end"];
  const Entry given = time["dt"];
  if (!steps && !end) steps.refuse("give time.steps, time.end or both");
  if (!given && !(stable > 0 && std::isfinite(stable)))
    given.refuse("this problem sets no time step of its own, so give one");

  constexpr double rounding = 1e-12;
  constexpr double safety = 0.9;  // at the limit itself, the shortest waves never fade
  double dt = given ? given.positive() : safety * stable;
  if (dt > stable * (1 + rounding))
    given.refuse(fmt::format("that is unstable; use at most {:.6g}, or leave it out", stable * (1 - 1e-5)));

  problem_.steps = steps ? steps.integer(0, max_steps) : max_steps;
  if (end) {
    const double needed = std::max(1.0, std::ceil(end.positive() / dt * (1 - rounding)));
    if (!steps && needed > max_steps)
      end.refuse(fmt::format("that is {:.3g} steps, and a run has at most 1e12", needed));
    if (needed <= static_cast<double>(problem_.steps)) {
      problem_.steps = static_cast<std::int64_t>(needed);
      if (!given) dt = end.positive() / needed;
    }
  }
  return problem_.dt = dt;
}

Formula::Range SetupBase::range_of(const Formula& formula) const {
  const std::size_t field_bytes = grid().cells.product() * size_of(precision());
  if (!formula.constant() && field_bytes > memory_)
    input_["grid"]["cells"].refuse(fmt::format("each field needs {}, and the devices have {} free; use fewer cells",
                                               in_bytes(field_bytes), in_bytes(memory_)));
  return formula.range(grid());
}

void SetupBase::refuse_precision_and_dims() const {
  input_["solver"].refuse(fmt::format("it is not built for {}D grids in {}; change grid.cells or precision",
                                      grid().dims, name_of(precision())));
}

Problem read_problem(const Input& input, std::span<const Solver> solvers, std::size_t memory) {
  std::vector<std::string_view> names;
  for (const Solver& solver : solvers) names.push_back(solver.name);
  const Solver& solver = solvers[input["solver"].choice(names)];
  input.root().allow_only({"solver", "precision", "grid", "time", solver.name, "initial", "boundary", "output", "run"});

  Problem problem;
  problem.solver = solver.name;
  const std::array precisions{name_of(Precision::f64), name_of(Precision::f32)};
  if (input["precision"] && input["precision"].choice(precisions) == 1) problem.precision = Precision::f32;
  problem.grid = read_grid(input["grid"]);
  problem.grid.periodic = read_periodic_axes(input["boundary"], problem.grid.dims);

  SetupBase setup(problem, input, memory);
  problem.step = solver.set_up(setup);
  if (problem.dt == 0) setup.time_step();
  check_conditions(problem.step);

  const std::vector<Axes> walled = gather_fields(problem, input["grid"]["cells"]);
  for (FieldSetting& field : problem.fields)
    if (field.is_state && input["initial"][field.name]) field.initial = input["initial"][field.name].formula("xyz");
  read_walls(input["boundary"], problem, walled);
  return problem;
}

}  // namespace seam
