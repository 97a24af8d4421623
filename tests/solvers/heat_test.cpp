#include <fmt/format.h>

#include <regex>

#include "support/harness.hpp"

namespace seam::test {
namespace {

/// A problem on a box of 1 x 0.75 x 0.5, or 1 x 0.75, and its solution as a formula in x, y, z and t.
struct Known {
  int dims;
  std::string solution;
  Settings settings;
};

double error_at(const Known& known, int cells) {
  const std::string start =
      fmt::format("initial.temperature={}", std::regex_replace(known.solution, std::regex("\\bt\\b"), "0"));
  const Settings grid = known.dims == 3
                            ? Settings{fmt::format("grid={{cells=[{0},{0},{0}], size=[1,0.75,0.5]}}", cells)}
                            : Settings{fmt::format("grid={{cells=[{0},{0}], size=[1,0.75]}}", cells)};
  const auto run =
      simulate(grid + Settings{"solver=heat", "time.end=0.004", "heat.diffusivity=1", start} + known.settings);
  const Grid& used = run->plan().problem.grid;
  const WholeField exact{{used.points(), Precision::f64}};
  Formula(known.solution, "xyzt", {}).fill(std::array{Formula::Target{exact.array, {used, centres, run->time()}}});
  return largest_error(read_field(*run, "temperature"), [&](Index point) { return exact.at(point); });
}

/// The solutions are about 1 in size. A scheme of first order would fail both checks.
void expect_second_order(const Known& known) {
  const int cells = known.dims == 3 ? 24 : 64;
  const double coarse = error_at(known, cells);
  const double fine = error_at(known, 2 * cells);
  EXPECT_NEAR(std::log2(coarse / fine), 2, 0.1);
  EXPECT_LT(fine * 4 * cells * cells, 3);
}

TEST(HeatConverges, WhenPeriodic) {
  expect_second_order(
      {3, "sin(2*pi*x) * cos(2*pi*y/0.75) * sin(4*pi*z) * exp(-(20 + 64/9) * pi^2 * t)", {"boundary.all=periodic"}});
  expect_second_order({2, "sin(2*pi*x) * cos(2*pi*y/0.75) * exp(-(4 + 64/9) * pi^2 * t)", {"boundary.all=periodic"}});
}

TEST(HeatConverges, BetweenWallsOfUniformValue) {
  expect_second_order(
      {3, "2 + sin(pi*x) * sin(pi*y/0.75) * sin(2*pi*z) * exp(-(5 + 16/9) * pi^2 * t)", {"boundary.all={value=2}"}});
}

TEST(HeatConverges, BetweenInsulatingWalls) {
  expect_second_order(
      {3, "cos(pi*x) * cos(pi*y/0.75) * cos(2*pi*z) * exp(-(5 + 16/9) * pi^2 * t)", {"boundary.all={gradient=0}"}});
}

TEST(HeatConverges, BetweenWallsWhoseValuesVaryAndChange) {
  const std::string wave = "sin(2*x + 3*y + z + 1) * exp(-14*t)";
  expect_second_order({3, wave, {fmt::format("boundary.all={{value='{}'}}", wave)}});
}

TEST(HeatConverges, BetweenWallsWhoseGradientsVaryAndChange) {
  const auto wall = [](const char* side, int factor) {
    return fmt::format("boundary.{}={{gradient='{} * cos(2*x + 3*y + z + 1) * exp(-14*t)'}}", side, factor);
  };
  expect_second_order({3,
                       "sin(2*x + 3*y + z + 1) * exp(-14*t)",
                       {"time.end=0.02", wall("x_low", -2), wall("x_high", 2), wall("y_low", -3), wall("y_high", 3),
                        wall("z_low", -1), wall("z_high", 1)}});
}

// With k = exp(x) and T = sin(2x + 3y), div(k grad T) = k (2 cos(2x + 3y) - 13 T), which the source cancels.
TEST(HeatConverges, WithAVaryingDiffusivityAndASource) {
  const Settings steady{"heat.diffusivity=exp(x)", "heat.source=exp(x) * (13 * sin(2*x + 3*y) - 2 * cos(2*x + 3*y))",
                        "boundary.all={value='sin(2*x + 3*y)'}", "time.end=0.02"};
  expect_second_order({2, "sin(2*x + 3*y)", steady});
  expect_second_order({2, "sin(2*x + 3*y)",
                       steady + Settings{"boundary.x_low={gradient='-2 * cos(3*y)'}",
                                         "boundary.x_high={gradient='2 * cos(2 + 3*y)'}"}});
}

double mean_temperature(const Settings& settings) {
  const auto run = simulate(Settings{"solver=heat", "grid.cells=[20,10]", "boundary.all={gradient=0}",
                                     "initial.temperature=x < 0.5 ? 3 : 1"} +
                            settings);
  const WholeField field = read_field(*run, "temperature");
  double sum = 0;
  for_each(field.array.layout.box, [&](Index point) { sum += field.at(point); });
  return sum / 200;
}

TEST(Heat, IsConservedAcrossAJumpInDiffusivity) {
  EXPECT_NEAR(mean_temperature({"heat.diffusivity=x + y < 0.7 ? 100 : 1", "time.steps=500"}), 2, 1e-13);
}

TEST(Heat, RisesByAUniformSourceTimesTheTime) {
  EXPECT_NEAR(mean_temperature({"heat={diffusivity=1, source=4}", "time.end=0.25"}), 3, 1e-13);
}

TEST(Heat, DoesNotDriftInSinglePrecision) {
  EXPECT_NEAR(mean_temperature({"heat.diffusivity=0.37", "precision=f32", "time.steps=20000"}), 2, 1e-4);
}

}  // namespace
}  // namespace seam::test
