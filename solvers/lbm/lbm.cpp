#include "seam/solvers/lbm/stages.hpp"
#include "seam/solvers/solvers.hpp"

namespace seam {
namespace lbm {

/// A wall at rest has neither.
struct Side {
  std::vector<Formula> velocity{};
  std::optional<Formula> pressure{};
};

constexpr std::string_view kinds = R"("wall", "outflow", { velocity = [...] } or { pressure = ... })";

inline Side read_side(const Entry& entry, int dims) {
  if (entry.is("wall")) return {};
  if (entry.is("outflow")) return {.pressure = Formula()};
  if (entry.is_table()) entry.allow_only({"velocity", "pressure"});
  if (!entry.is_table() || !entry["velocity"] == !entry["pressure"])
    entry.refuse("use \"periodic\", " + std::string(kinds));
  if (entry["pressure"]) return {.pressure = entry["pressure"].formula("xyzt")};
  Side side;
  for (const Entry& component : components(entry["velocity"], dims)) side.velocity.push_back(component.formula("xyzt"));
  return side;
}

/// The greatest speed that the input shows or names.
inline double top_speed(const SetupBase& setup, std::vector<Formula> velocities, const std::vector<Side>& sides) {
  const Entry named = setup.input()["speed"];
  for (const Side& side : sides) {
    std::ranges::copy(side.velocity, std::back_inserter(velocities));
    const bool changes = std::ranges::any_of(side.velocity, &Formula::depends_on_time) ||
                         side.pressure.value_or(Formula()).depends_on_time();
    if (changes && !named) named.refuse("a wall changes with time, so give the greatest speed that you expect");
  }
  double top = named ? named.positive() : 0;
  for (const Formula& velocity : velocities) {
    const Formula::Range range = setup.range_of(velocity);
    top = std::max({top, -range.least, range.greatest});
  }
  return top;
}

/// Sets the walls, and returns them by axis and then side.
template <int Dims>
std::vector<Side> set_sides(SetupBase& setup) {
  const auto given = setup.sides(kinds, [](const Entry& entry) { return read_side(entry, Dims); });
  std::vector<Side> sides;
  for (int axis = 0; axis < Dims; ++axis)
    for (const int end : {0, 1}) {
      const Side& side = sides.emplace_back(given[axis][end].value_or(Side{}));
      if (side.pressure || !side.velocity.empty()) setup.layer(axis, end, 1);
      if (side.pressure) setup.wall<Pressure>(axis, end, {true, *side.pressure});
      static_for<Dims>([&](auto along) {
        if (!side.velocity.empty()) setup.wall<Velocity<along>>(axis, end, {true, side.velocity[along]});
      });
    }
  return sides;
}

/// What a force can reach against friction in an empty channel, or the open walls' pressures without any.
inline double driven_speed(const SetupBase& setup, double force, double viscosity, const std::vector<Side>& sides) {
  const Grid& grid = setup.grid();
  int width = std::max({grid.cells.x, grid.cells.y, grid.cells.z});
  for (int axis = 0; axis < grid.dims; ++axis) width = grid.has_walls(axis) ? std::min(width, grid.cells[axis]) : width;
  Formula::Range pressures{HUGE_VAL, -HUGE_VAL};
  for (const Side& side : sides)
    if (side.pressure) pressures = pressures | setup.range_of(*side.pressure);
  return std::max(force * std::pow(width * grid.spacing[0], 2) / (8 * viscosity),
                  std::sqrt(2 * std::max(0.0, pressures.greatest - pressures.least)));
}

struct Physics {
  template <class Real, int Dims>
  Sequence operator()(Setup<Real, Dims> setup) const {
    const Entry input = setup.input();
    input.allow_only({"viscosity", "obstacle", "force", "speed"});
    const double h = setup.spacing();
    std::array<double, 3> force{};
    for (int axis = 0; axis < Dims; ++axis)
      if (input["force"]) force[axis] = components(input["force"], Dims)[axis].number();

    std::vector<Formula> velocities;
    static_for<Dims>([&](auto axis) { velocities.push_back(setup.template initial<Velocity<axis>>()); });
    setup.template initial<Pressure>();
    setup.template give<Obstacle>(setup.formula(input["obstacle"], 0)), setup.template give<Blocked>();
    static_for<Lattice<Real, Dims>::count>([&](auto q) { setup.template give<Population<q>>(); });
    setup.template show<KineticEnergy>();
    const std::vector<Side> sides = set_sides<Dims>(setup);

    // The error grows with the square of the cells that the fluid crosses in a step, and with relaxation times above 1.
    const double viscosity = input["viscosity"].positive();
    const double known = top_speed(setup, velocities, sides);
    const double driven =
        input["speed"] ? 0 : driven_speed(setup, std::hypot(force[0], force[1], force[2]), viscosity, sides);
    const double dt =
        setup.time_step(0.3 * h / known, std::min(0.1 * h / std::max(known, driven), h * h / (6 * viscosity)));
    const double relaxation_time = 0.5 + 3 * viscosity * dt / (h * h);

    StreamAndCollide<Real, Dims> step{
        {{}, Real(dt / h), Real(3 * std::pow(dt / h, 2)), {}}, Real(1 / relaxation_time), {}, {}};
    for (int axis = 0; axis < Dims; ++axis) {
      const double kick = force[axis] * dt * dt / h;
      step.half_force[axis] = Real(kick / 2), step.push[axis] = Real((relaxation_time - 0.5) * kick);
      step.is_open[axis] = {sides[2 * axis].pressure.has_value(), sides[2 * axis + 1].pressure.has_value()};
    }
    const Fluid<Real, Dims>& fluid = step;
    setup.at_start({setup.plain_stages(FindBlocked<Real, Dims>{}), setup.plain_stages(Equilibrate<Real, Dims>{fluid})});
    setup.before_output({setup.plain_stages(Observe<Real, Dims>{fluid, std::pow(h, Dims)})});
    return {setup.stages(step)};
  }
};

}  // namespace lbm

Solver lbm_solver() { return make_solver<lbm::Physics>("lbm"); }

}  // namespace seam
