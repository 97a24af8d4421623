#include "seam/solvers/bench/bench.hpp"

namespace seam {

std::vector<std::pair<std::string, std::string>> bench_cases() {
  const std::string heat = R"toml(
    solver = "heat"
    heat.diffusivity = 1
    initial.temperature = "sin(x / 9) * cos(y / 7)"
    boundary = { all = { value = 0 }, x_low = { value = 1 }, y = { gradient = 0 } })toml";
  const std::string box = R"toml(
    solver = "box"
    time.dt = 1
    initial.u = "sin(x / 9) * cos(y / 7)"
    boundary.all = { value = 0 })toml";
  const std::string wave = R"toml(
    solver = "wave"
    wave = { order = 8, velocity = "1 + x / 1e4" }
    initial.pressure = "sin(x / 9) * cos(y / 7)"
    boundary.all = "rigid")toml";
  const std::string maxwell = R"toml(
    solver = "maxwell"
    initial.ez = "sin(x / 9) * cos(y / 7)"
    boundary.all = "pec")toml";
  const std::string lbm = R"toml(
    solver = "lbm"
    lbm.viscosity = 1
    initial.velocity_x = "sin(x / 9) * cos(y / 7)"
    initial.velocity_y = "-cos(x / 9) * sin(y / 7) * 7 / 9"
    boundary.all = "wall")toml";

  const auto named = [](const std::string& stem, const std::string& physics, int dims, const std::string& precision,
                        int length) {
    const std::string side = std::to_string(length);
    const std::string sides = "[" + side + ", " + side + (dims == 3 ? ", " + side : "") + "]\n";
    return std::pair{stem + "-" + precision + "-" + side, "precision = '" + precision + "'\ngrid.cells = " + sides +
                                                              "grid.size = " + sides + "time.steps = 1000" + physics};
  };
  return {named("heat3d", heat, 3, "f64", 1024),    named("heat3d", heat, 3, "f64", 512),
          named("heat3d", heat, 3, "f32", 1024),    named("heat2d", heat, 2, "f64", 16384),
          named("heat2d", heat, 2, "f32", 16384),   named("box27", box, 3, "f64", 768),
          named("wave3d", wave, 3, "f32", 768),     named("wave2d", wave, 2, "f32", 16384),
          named("maxwell", maxwell, 3, "f32", 512), named("lbm2d", lbm, 2, "f32", 8192),
          named("lbm3d", lbm, 3, "f32", 256)};
}

}  // namespace seam
