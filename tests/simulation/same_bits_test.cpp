// Heat and the test solvers, between walls of every kind, under random cuts.
#include <fmt/ranges.h>

#include "seam/simulation/words.hpp"
#include "support/random_cut.hpp"

namespace seam::test {
namespace {

struct Model {
  std::string solver;
  std::array<std::string, 2> precisions;  // in 2D and 3D; empty for any
  std::vector<std::string> fields;
  int thinnest;  // part that one step allows
  Settings own;
};

Settings heat_settings(Random& random) {
  return {"heat.diffusivity=" + random.word({"0.7", "1 + 0.5 * sin(9*x + 5*y - 7*z)"}),
          "heat.source=" + random.word({"0", "3", "cos(8*x) + y - z"})};
}

std::string random_wall(Random& random, bool is_uniform) {
  const std::string value = is_uniform ? random.word({"0", "0.3", "-2"})
                                       : random.word({"0.3", "'x + 2*y - z'", "'sin(40*t + x + y*z)'", "'t'"});
  return fmt::format(fmt::runtime(random.word({"even", "odd", "{{value={}}}", "{{gradient={}}}"})), value);
}

Settings random_problem(Random& random, const Model& model, const RandomShape& shape) {
  const std::string& precision = model.precisions[shape.dims - 2];
  const bool reaches_graphs = shape.dims == 2 && random.one_in(4);
  const int most_steps = model.solver == "relax" ? 2 : reaches_graphs ? 250 : 60 - 16 * shape.dims;
  Settings settings{"precision=" + (precision.empty() ? random.word({"f32", "f64"}) : precision),
                    fmt::format("grid.size=[{}]", shape.dims == 2 ? "1,0.8" : "1,0.8,1.3"),
                    fmt::format("time.steps={}", random.between(1, most_steps))};
  for (const std::string& field : model.fields)
    settings.push_back(fmt::format("initial.{}=sin({}*x + 31*y*y - 17*z*x) + y", field, random.between(5, 90)));

  const bool is_uniform = !random.one_in(3);  // walls with tables take another path through the fused kernel
  for (int axis = 0; axis < shape.dims; ++axis) {
    const bool is_periodic = random.one_in(3);
    if (is_periodic) settings.push_back(fmt::format("boundary.{}=periodic", axis_name(axis)));
    for (const std::string& field : is_periodic ? Settings{} : model.fields)
      for (const char* side : {"low", "high"})
        settings.push_back(
            fmt::format("boundary.{}.{}_{}={}", field, axis_name(axis), side, random_wall(random, is_uniform)));
  }
  return settings + (model.solver == "heat" ? heat_settings(random) : model.own);
}

class SameBits : public RandomCuts {
 protected:
  static void check(const Model& model) {
    compare(model.solver, model.thinnest,
            [&](Random& random, const RandomShape& shape) { return random_problem(random, model, shape); });
  }
};

TEST_P(SameBits, Heat) { check({"heat", {}, {"temperature"}, 1, {}}); }
TEST_P(SameBits, Yee) { check({"yee", {"f64", "f32"}, {"ex", "ey", "ez", "hx", "hy", "hz"}, 2, {}}); }
TEST_P(SameBits, Box) { check({"box", {"f32", "f64"}, {"u"}, 1, {"time.dt=0.01"}}); }
TEST_P(SameBits, Star) { check({"star", {"f64", "f32"}, {"u", "velocity"}, 4, {}}); }
TEST_P(SameBits, Relax) { check({"relax", {"f32", "f64"}, {"u"}, 1, {"time.dt=0.01", "relax.tolerance=0.003"}}); }
TEST_P(SameBits, Drift) { check({"drift", {"f64", "f32"}, {"u"}, 1, {"time.dt=0.01"}}); }
TEST_P(SameBits, ByHand) { check({"by_hand", {"f64", "f32"}, {"u"}, 2, {"time.dt=0.01"}}); }

/// Tiles write their rims at walls and move to meet them, so the place of a wall within a tile decides the path.
TEST_P(SameBits, WithAWallAtEachPlaceNearTheEndOfATile) {
  if (!on_gpu()) GTEST_SKIP() << "only the fused kernel has such tiles";
  const Devices devices = devices_for("direct", 1);
  const auto check_along = [&](const std::string& precision, Index cells, int axis, int spread) {
    const int dims = cells.z > 1 ? 3 : 2;
    const auto problem = [&](int length) {
      return Settings{"solver=heat",
                      "precision=" + precision,
                      fmt::format("grid.cells=[{}]", fmt::join(as_list(cells.with(axis, length), dims), ",")),
                      "heat.diffusivity=1",
                      "time.steps=1",
                      "initial.temperature=sin(40*x + 31*y*y - 17*z*x)",
                      "boundary={all={value=0.3}, x_high={gradient=2}, y_low={gradient=-1}}"};
    };
    const Plan probe = plan_of(problem(cells[axis]) + Settings{"run.executor=fused"}, devices);
    const FusedKernel& kernel = *probe.deepest().kernels.front().kernel;
    const Settings steps{fmt::format("time.steps={}", kernel.repeats)};
    const Settings fused{"run.executor=fused", fmt::format("run.fuse={}", kernel.repeats)};
    const int two_tiles = kernel.tile.to_cover({{}, cells}, probe.problem.grid).low[axis] +
                          2 * kernel.tile.useful[axis] + kernel.tile.above[axis];
    for (int length = two_tiles - spread; length <= two_tiles + 2; ++length) {
      Simulation simulation(plan_of(problem(length) + steps + fused, devices));
      Simulation expected(plan_of(problem(length) + steps));
      simulation.advance(kernel.repeats), expected.advance(kernel.repeats);
      ASSERT_TRUE(have_same_bits(simulation, expected)) << precision << ", " << length << " cells along " << axis;
    }
  };
  check_along("f64", {64, 90, 1}, 0, 11), check_along("f32", {64, 90, 1}, 0, 21);
  check_along("f32", {20, 20, 24}, 0, 4), check_along("f64", {20, 20, 24}, 1, 5);
}

SEAM_ON_EACH_HARDWARE(SameBits);

}  // namespace
}  // namespace seam::test
