// The solvers that come with Seam, with their features on, under random cuts.
#include <fmt/ranges.h>

#include "support/random_cut.hpp"

namespace seam::test {
namespace {

/// Cells are of size 1.
Settings frame_of(Random& random, const RandomShape& shape, const std::function<std::string()>& wall) {
  const bool is_usual = !random.one_in(4);  // the precision that emulated GPUs fuse
  Settings settings{fmt::format("grid.size=[{}]", fmt::join(shape.cells, ",")),
                    is_usual == (shape.dims == 3) ? "precision=f32" : "precision=f64"};
  for (int axis = 0; axis < shape.dims; ++axis) {
    const bool is_periodic = random.one_in(4);
    for (const char* side : {"low", "high"})
      settings.push_back(fmt::format("boundary.{}_{}={}", axis_name(axis), side, is_periodic ? "periodic" : wall()));
  }
  return settings;
}

Settings random_steps(Random& random, const RandomShape& shape) {
  const bool reaches_graphs = shape.dims == 2 && random.one_in(4);
  return {fmt::format("time.steps={}", random.between(1, reaches_graphs ? 120 : 36 - 8 * shape.dims))};
}

/// Along each axis, mostly on or beside a seam or a wall.
Settings random_points(Random& random, const RandomShape& shape, const std::string& of_a_source) {
  const auto tables = [&](int most, const std::string& keys) {
    std::vector<std::string> all(random.between(1, most));
    for (std::string& table : all) {
      std::vector<double> position(shape.dims);
      for (int axis = 0; axis < shape.dims; ++axis) {
        const double cells = shape.cells[axis];
        const double seam = std::round(cells * random.between(0, shape.counts[axis]) / shape.counts[axis]);
        const double near = std::clamp(seam + random.pick(std::array{0.0, 0.0, 0.5, -0.5, 0.3, -1.7}), 0.0, cells);
        position[axis] = random.one_in(3) ? cells * random.between(0, 100) / 100 : near;
      }
      table = fmt::format("{{position=[{}]{}}}", fmt::join(position, ","), keys);
    }
    return fmt::format("[{}]", fmt::join(all, ","));
  };
  return {"source=" + tables(3, of_a_source), "receiver=" + tables(6, "")};
}

/// As thick as fits, or less.
int random_layer(Random& random, const RandomShape& shape, int least) {
  const int most = (std::ranges::min(shape.cells) - 1) / 2;
  return most < least ? 0 : random.between(least, std::min(most, 20));
}

std::string vector_of(const RandomShape& shape, const std::string& first) {
  return fmt::format("[{}, 0.2{}]", first, shape.dims == 3 ? ", -0.1" : "");
}

class SolversKeepTheirBits : public RandomCuts {};

TEST_P(SolversKeepTheirBits, Poisson) {
  const auto problem = [](Random& random, const RandomShape& shape) {
    const bool is_jacobi = random.one_in(3);
    Settings settings = frame_of(random, shape, [&] {
      return random.word({"odd", "{value='sin(x + y)'}", "{gradient=0.1}"});
    });
    return settings + Settings{"boundary.x_low=odd", "boundary.x_high={value=1}",
                               "poisson.source=sin(2*x) * cos(y + z)",
                               is_jacobi ? "poisson.method=jacobi" : "poisson.method=cg", "poisson.tolerance=0.2"};
  };
  compare("poisson", 1, problem, 2);
}

TEST_P(SolversKeepTheirBits, Wave) {
  compare("wave", 8, [](Random& random, const RandomShape& shape) {
    const int layer = random_layer(random, shape, 10);
    const Settings own{"wave.order=" + random.word({"2", "4", "8"}), "wave.velocity=1 + 0.3 * sin(x + 2*y - z)",
                       fmt::format("wave.absorbing_cells={}", std::max(layer, 10)),
                       "initial.pressure=sin(x) * cos(y - z)"};
    return own +
           frame_of(random, shape,
                    [&] {
                      return layer > 0 && !random.one_in(3) ? "absorbing" : random.word({"free", "rigid"});
                    }) +
           random_steps(random, shape) + random_points(random, shape, ", wavelet='cos(t)'");
  });
}

TEST_P(SolversKeepTheirBits, Maxwell) {
  compare("maxwell", 3, [](Random& random, const RandomShape& shape) {
    const int layer = random.one_in(4) ? 0 : random_layer(random, shape, 1);
    const Settings own{
        "maxwell=" +
            random.word(
                {"{}", "{permittivity=2, conductivity=1e-4}",
                 "{permittivity='2 + sin(x + y)', permeability='2 + cos(y - z)', conductivity='1e-3 * (x > 4)'}"}),
        fmt::format("maxwell.cpml_cells={}", std::max(layer, 1)), "initial.ez=sin(x) * cos(y - z)",
        "initial.hz=sin(x * y) / 300"};
    return own +
           frame_of(random, shape,
                    [&] {
                      return layer > 0 && !random.one_in(3) ? "cpml" : random.word({"pec", "pmc"});
                    }) +
           random_steps(random, shape) +
           random_points(random, shape, ", direction=[1,2,3], wavelet='cos(3e8 * t) / 100'");
  });
}

TEST_P(SolversKeepTheirBits, Lbm) {
  compare("lbm", 1, [](Random& random, const RandomShape& shape) {
    const bool is_uniform = !random.one_in(3);
    const auto wall = [&] {
      const std::string value = is_uniform ? "0.3" : random.word({"'sin(y + z) / 3'", "'sin(t + x) / 3'"});
      return random.pick(
          Settings{"wall", "outflow", "{pressure=" + value + "}", "{velocity=" + vector_of(shape, value) + "}"});
    };
    const Settings own{"lbm={viscosity=0.5, speed=1, obstacle='sin(x) * sin(y + z) > 0.8'}",
                       "lbm.force=" + vector_of(shape, "0.01"), "time.dt=0.05", "initial.velocity_x=sin(y + z)",
                       "initial.pressure=cos(x)"};
    return own + frame_of(random, shape, wall) + random_steps(random, shape);
  });
}

TEST_P(SolversKeepTheirBits, Euler) {
  const auto problem = [](Random& random, const RandomShape& shape) {
    const auto wall = [&] {
      return random.pick(
          Settings{"reflecting", "outflow", "{density=2, pressure=3, velocity=" + vector_of(shape, "1") + "}"});
    };
    const Settings own{"initial={density='1 + (sin(x + y) > 0)', pressure='2 + sin(y - z)', velocity_y='cos(x)'}",
                       fmt::format("time.end={}", random.between(1, 60) / (shape.dims == 2 ? 3.0 : 9.0))};
    return own + frame_of(random, shape, wall) + random_steps(random, shape);
  };
  compare("euler", 2, problem, 2);
}

SEAM_ON_EACH_HARDWARE(SolversKeepTheirBits);

}  // namespace
}  // namespace seam::test
