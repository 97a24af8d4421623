#include <fmt/format.h>

#include <cmath>

#include "seam/kernels/stages.hpp"
#include "seam/simulation/boundary.hpp"
#include "seam/simulation/point_input.hpp"
#include "seam/simulation/words.hpp"

namespace seam {
namespace {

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
    if (radius > 0 && use.is_walled) reached |= 1U << axis;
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
  problem.for_each_chain([&](const Chain& chain, std::int64_t /*times*/) {
    for (const Use& use : chain.uses) {
      if (use.id.kind == Kind::profile && !problem.profiles.contains(use.id.name))
        throw std::logic_error(fmt::format("the profile {} is read, and setup.profile has not given it", use.id.name));
      if (!use.is_of_field()) continue;
      const int field = add_field(problem, use.id);
      walled.resize(problem.fields.size());
      walled[field] |= check_reach(problem, chain, use, cells);
    }
  });
  walled.resize(problem.fields.size());
  return walled;
}

std::span<const Use> uses_of(const Action& action) {
  return action.chain ? action.chain->uses : action.update ? action.update->uses : std::span<const Use>();
}

bool sets(const Sequence& body, std::string_view scalar) {
  return std::ranges::any_of(body, [&](const Action& action) {
    const auto is_set = [&](const Use& use) { return use.id.name == scalar && use.role > Role::look_up; };
    return std::ranges::any_of(uses_of(action), is_set) || sets(action.body, scalar);
  });
}

void gather_scalars(Problem& problem) {
  problem.scalars = problem.shown_scalars;
  problem.for_each_action([&](const Action& action) {
    if (action.condition && !sets(action.body, action.condition->scalar))
      throw std::logic_error(fmt::format("a loop waits for {}, which nothing in it sets", action.condition->scalar));
    for (const Use& use : uses_of(action))
      if (use.id.kind >= Kind::scalar && std::ranges::count(problem.scalars, use.id.name) == 0)
        problem.scalars.push_back(use.id.name);
  });
}

/// What the solver has not seen to itself.
void read_the_rest(Problem& problem, const Input& input, const SetupBase::Claims& claims) {
  const std::vector<Axes> walled = gather_fields(problem, input["grid"]["cells"]);
  for (FieldSetting& field : problem.fields)
    if (field.is_state && std::ranges::count(claims.initial, field.name) == 0 && input["initial"][field.name])
      field.initial =
          input["initial"][field.name].field(problem.grid.points(field.staggered).size(), problem.grid.dims);
  if (!claims.walls) read_walls(input["boundary"], problem, walled);
  for (const auto& [name, like] : claims.homogeneous) {
    auto& walls = problem.fields.at(problem.field_named(name)).walls =
        problem.fields.at(problem.field_named(like)).walls;
    for (auto& sides : walls) sides[0].value = sides[1].value = Formula();
  }
  if (const Formula* wall = problem.changing_wall(); wall != nullptr && problem.end)
    wall->origin().refuse("uses t, which the host cannot know ahead if the time step adapts; remove it");
  if (!claims.points) problem.points = read_points(input, problem);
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

const Formula* Problem::changing_wall() const {
  for (const FieldSetting& field : fields)
    for (const auto& sides : field.walls)
      for (const WallSetting& wall : sides)
        if (wall.value.depends_on_time()) return &wall.value;
  return nullptr;
}

bool Problem::is_constant(int field) const {
  bool is_written = false;
  for_each_action([&](const Action& action) {
    for (const Use& use : uses_of(action)) is_written |= use.role == Role::write && use.id.name == fields[field].name;
  });
  return !is_written;
}

std::string Problem::obstacle_on(bool is_gpu) const {
  std::string obstacle;
  for_each_chain([&](const Chain& chain, std::int64_t /*times*/) {
    if (!(is_gpu ? chain.plain : chain.kokkos).empty()) return;
    obstacle = chain.is_hand_written ? fmt::format("the hand-written stage that uses {} has no kernel for {}",
                                                   chain.uses.front().id.name, is_gpu ? "GPUs" : "the CPU")
                                     : fmt::format("{} is compiled for the CPU only", solver);
  });
  return obstacle;
}

int add_field(Problem& problem, const Id& id) {
  const Axes staggered = id.staggered & ((1U << problem.grid.dims) - 1);
  if (problem.field_named(id.name) < 0)
    problem.fields.push_back({std::string(id.name), staggered, id.axis == everywhere, Formula(), {}, id.axis});
  const int field = problem.field_named(id.name);
  if (problem.fields[field].staggered != staggered || problem.fields[field].region != id.axis)
    throw std::logic_error(fmt::format("two different fields are named {}", id.name));
  return field;
}

void refuse_unless_alike(const Input& input, const Ranks& ranks) {
  const std::vector<std::string> texts = ranks.gather_text(input.as_toml());
  const auto other = std::ranges::find_if(texts, [&](const std::string& text) { return text != texts.front(); });
  if (other != texts.end())
    Origin{input.name()}.refuse(
        fmt::format("in rank {}, differs from the input of rank 0; give all ranks the same", other - texts.begin()));
}

Problem read_problem(const Input& input, std::span<const Solver> solvers, const Means& means) {
  std::vector<std::string_view> names;
  for (const Solver& solver : solvers) names.push_back(solver.name);
  const Solver& solver = solvers[solvers.size() == 1 && !input["solver"] ? 0 : input["solver"].choice(names)];
  input.root().allow_only({"solver", "precision", "grid", "time", solver.name, "initial", "boundary", "source",
                           "receiver", "output", "run"});

  Problem problem;
  problem.solver = solver.name;
  const std::array precisions{name_of(Precision::f64), name_of(Precision::f32)};
  if (input["precision"] && input["precision"].choice(precisions) == 1) problem.precision = Precision::f32;
  problem.grid = read_grid(input["grid"]);
  problem.grid.periodic = read_periodic_axes(input["boundary"], problem.grid.dims);

  SetupBase::Claims claims;
  SetupBase setup(problem, claims, input, means);
  problem.step = solver.set_up(setup);
  if (!claims.time) setup.time_step();
  gather_scalars(problem);
  check_points(problem, problem.points);
  read_the_rest(problem, input, claims);
  return problem;
}

}  // namespace seam
