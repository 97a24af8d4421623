#include <fmt/format.h>
#include <muParser.h>

#include <bit>
#include <random>

#include "support/harness.hpp"

namespace seam::test {
namespace {

HostArray sampled(const std::string& text, const Box& box, const Sampling& sampling,
                  Precision precision = Precision::f64) {
  HostArray values(box, precision);
  Formula(text, "xyzt", {}).fill(std::array{Formula::Target{values.array, sampling}});
  return values;
}

testing::AssertionResult agrees_with_muparser(const std::string& text, const Box& box, const Sampling& sampling) {
  std::array<double, 4> variables{0, 0, 0, sampling.time};
  mu::Parser parser;
  for (int i = 0; i < 4; ++i) parser.DefineVar({"xyzt"[i]}, &variables[i]);
  parser.SetExpr(text);
  const HostArray values = sampled(text, box, sampling);
  testing::AssertionResult result = testing::AssertionSuccess();
  for_each(box, [&](Index point) {
    for (int axis = 0; axis < 3; ++axis) variables[axis] = sampling.position(axis, point[axis]);
    const double found = value_at(values.array, point);
    if (result && std::bit_cast<std::uint64_t>(found) != std::bit_cast<std::uint64_t>(parser.Eval()))
      result = testing::AssertionFailure() << fmt::format("{} is {}, not {}, at ", text, found, parser.Eval()) << point;
  });
  return result;
}

/// Finite everywhere. Its factors are powers of two, so that muparser rounds alike on machines where it fuses a * x +
/// b.
std::string random_formula(std::mt19937& random, int depth) {
  static const std::vector<std::string> leaves{"x", "y", "z", "t", "0", "0.5", "x^2", "y^3", "z^4", "2*x-0.3", "1.7-y"};
  static const std::vector<std::string> forms{"{0}+{1}",
                                              "{0}-{1}",
                                              "{0}*sin({1})",
                                              "{0}/(1+abs({1}))",
                                              "abs(cos({0}))^abs({1})",
                                              "-{0}",
                                              "{0}<{1}",
                                              "{0}<={1}",
                                              "{0}>{1}",
                                              "{0}>={1}",
                                              "{0}=={1}",
                                              "{0}!={1}",
                                              "{0}&&{1}",
                                              "{0}||{1}",
                                              "{0}?{1}:{2}",
                                              "{0}<{1}?{2}:{0}",
                                              "min({0},{1},{2})",
                                              "max({0})",
                                              "avg({0},{1})",
                                              "atan2({0},{1})",
                                              "exp(-abs({0}))"};
  if (depth == 0) return "(" + leaves[random() % leaves.size()] + ")";
  std::array<std::string, 3> operands;
  for (std::string& operand : operands) operand = random_formula(random, static_cast<int>(random() % depth));
  return "(" + fmt::format(fmt::runtime(forms[random() % forms.size()]), operands[0], operands[1], operands[2]) + ")";
}

Grid unit_cube(Index cells) { return {3, cells, 0, {1.0 / cells.x, 1.0 / cells.y, 1.0 / cells.z}}; }

TEST(Formula, RowsHaveTheBitsThatMuparserGivesEachPoint) {
  const Grid grid = unit_cube({9, 5, 4});
  const Box around = grid.points().grown({1, 1, 1}, {1, 1, 1});
  std::mt19937 random(1);
  for (int i = 0; i < 1000; ++i) {
    const std::string text = random_formula(random, 1 + i % 6);
    ASSERT_TRUE(agrees_with_muparser(text, around, {grid, 2, 0.25}));
    ASSERT_TRUE(agrees_with_muparser(text, around.with(i % 3, 0, 1), {grid, 0, 0.75, i % 3, i % 2}));
  }
}

TEST(Formula, TermsAreKeptOnlyWhileTheirVariablesStay) {
  const std::string text = "y < 0.5 ? sin(7*x) * exp(z) : z < 0.5 ? cos(x*z) + t : x < 0.3 ? y : cos(x*y)";
  for (const Index cells : {Index{2049, 40, 3}, Index{1, 2500, 40}, Index{1025, 1100, 1}}) {
    const Grid grid = unit_cube(cells);
    EXPECT_TRUE(agrees_with_muparser(text, grid.points(), {grid, 0, 0.5}));
  }
  const auto value_in = Formula("x + sin(t)", "xt", {}).sampler(unit_cube({2, 1, 1}));
  EXPECT_EQ(value_in({0, 0, 0}, 0), 0.25);
  EXPECT_EQ(value_in({1, 0, 0}, 0), 0.75);
  EXPECT_EQ(value_in({1, 0, 0}, 2), 0.75 + std::sin(2));
}

TEST(Formula, TheLongestIsEvaluated) {
  std::string text = "x";
  while (text.size() + 4 <= Formula::max_length) text += "+y+x";
  const Grid grid = unit_cube({5, 3, 2});
  EXPECT_TRUE(agrees_with_muparser(text, grid.points(), {grid}));
}

TEST(Formula, OnlyAValueThatIsUsedMustBeFinite) {
  const Grid grid = unit_cube({4, 2, 1});
  EXPECT_TRUE(agrees_with_muparser("x > 0.5 ? log(x - 0.5) : 0", grid.points(), {grid}));
  EXPECT_THAT(refusal_of([&] { sampled("1 / (x + y - 1.375)", grid.points(), {grid}); }),
              testing::HasSubstr("is inf at x = 0.625, y = 0.75"));
  EXPECT_THAT(refusal_of([&] { sampled("-1e39 * x", grid.points(), {grid}, Precision::f32); }),
              testing::HasSubstr("is -inf at x = 0.375, y = 0.25"));
}

}  // namespace
}  // namespace seam::test
