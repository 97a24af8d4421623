// However the work is cut, the result has the bits that one CPU thread gives, a stage at a time.
#include <fmt/format.h>

#include <numeric>

#include "support/harness.hpp"
#include "support/random.hpp"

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

/// The same axes, sizes and counts serve the problem and the cut, so that every part is thick enough.
struct Shape {
  int dims;
  std::vector<int> counts, cells;
  bool is_weighted;
};

Shape random_shape(Random& random, const Model& model) {
  Shape shape{random.between(2, 3), {}, {}, random.one_in(4)};
  // One axis is long enough for several tiles, and for an interior within a shell.
  const int long_axis = random.between(0, shape.dims - 1);
  const std::array longest = shape.dims == 2 ? std::array{500, 150, 0} : std::array{260, 100, 60};
  for (int axis = 0; axis < shape.dims; ++axis) {
    const int count = shape.counts.emplace_back(random.pick(std::array{1, 1, 2, 2, 3}));
    const int least = count * model.thinnest * (shape.is_weighted ? 2 : 1) + 1;
    shape.cells.push_back(least + random.between(0, axis == long_axis ? longest[axis] : shape.dims == 2 ? 60 : 16));
  }
  return shape;
}

Settings random_problem(Random& random, const Model& model, const Shape& shape) {
  const std::string& precision = model.precisions[shape.dims - 2];
  const bool reaches_graphs = shape.dims == 2 && random.one_in(4);
  const int most_steps = model.solver == "relax" ? 2 : reaches_graphs ? 250 : 60 - 16 * shape.dims;
  Settings settings{"solver=" + model.solver,
                    "precision=" + (precision.empty() ? random.word({"f32", "f64"}) : precision),
                    fmt::format("grid.cells=[{}]", fmt::join(shape.cells, ",")),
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

Settings random_cut(Random& random, const Shape& shape, bool on_gpu) {
  Settings settings{fmt::format("run.split=[{}]", fmt::join(shape.counts, ",")),
                    "run.fuse=" + random.word({"auto", "auto", "auto", "1", "2", "3", "5", "13"}),
                    "run.overlap=" + random.word({"on", "off"}), "run.graphs=on"};
  if (shape.is_weighted) {
    std::vector<int> weights(std::accumulate(shape.counts.begin(), shape.counts.end(), 1, std::multiplies{}));
    for (int& weight : weights) weight = random.between(2, 3);
    settings.push_back(fmt::format("run.weights=[{}]", fmt::join(weights, ",")));
  }
  if (on_gpu) settings.push_back(random.word({"run.executor=plain", "run.executor=fused", "run.executor=auto"}));
  if (on_gpu && random.one_in(3)) settings.emplace_back("run.shared_memory_kib=64");
  return settings;
}

class SameBits : public OnHardware {
 protected:
  static void check(const Model& model) {
    for (int seed = 1; seed <= random_cases(); ++seed) {
      Random random(seed * 131 + model.solver.front());
      const Shape shape = random_shape(random, model);
      const Settings problem = random_problem(random, model, shape);
      const std::string transport(random.pick(transports()));
      const Settings all = problem + random_cut(random, shape, on_gpu()) + Settings{"run.transport=" + transport};
      const Devices used = with_delays(devices_for(transport, random.between(1, 4)), seed);
      SCOPED_TRACE(fmt::format("seed {}, {} devices:\n{}", seed, used.size(), fmt::join(all, "\n")));

      // A pause, with a look at the fields, changes nothing either.
      Simulation simulation(plan_of(all, used));
      const auto steps = static_cast<int>(simulation.plan().problem.steps);
      simulation.advance(random.one_in(3) ? random.between(0, steps) : 0);
      simulation.digest();
      simulation.advance(steps - simulation.step());
      ASSERT_TRUE(have_same_bits(simulation, *simulate(problem)));
    }
  }
};

TEST_P(SameBits, Heat) { check({"heat", {}, {"temperature"}, 1, {}}); }
TEST_P(SameBits, Yee) { check({"yee", {"f64", "f32"}, {"ex", "ey", "ez", "hx", "hy", "hz"}, 2, {}}); }
TEST_P(SameBits, Box) { check({"box", {"f32", "f64"}, {"u"}, 1, {"time.dt=0.01"}}); }
TEST_P(SameBits, Star) { check({"star", {"f64", "f32"}, {"u", "velocity"}, 4, {}}); }
TEST_P(SameBits, Relax) { check({"relax", {"f32", "f64"}, {"u"}, 1, {"time.dt=0.01", "relax.tolerance=0.003"}}); }
TEST_P(SameBits, Drift) { check({"drift", {"f64", "f32"}, {"u"}, 1, {"time.dt=0.01"}}); }

SEAM_ON_EACH_HARDWARE(SameBits);

}  // namespace
}  // namespace seam::test
