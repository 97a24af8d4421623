#include "solvers/solvers.hpp"
#include "support/harness.hpp"

namespace seam::test {
namespace {

using testing::HasSubstr;

const std::string clean = R"(solver = "heat"
[grid]
cells = [10, 20]
size = [1.0, 2.0]
[time]
steps = 100
[heat]
diffusivity = 1.0
[initial]
temperature = "x + y"
[boundary]
all = { value = 0.0 }
)";

Problem read(const std::string& text, const Settings& settings = {}) {
  Input input = Input::parse(text, "a.toml");
  for (const std::string& setting : settings) input.set(setting);
  read_options(input["run"]);
  Problem problem = read_problem(input, all_solvers());
  input.refuse_unknown_keys();
  return problem;
}

std::string edited(std::string_view from, std::string_view to) {
  return std::string(clean).replace(clean.find(from), from.size(), to);
}

TEST(Input, ARefusalNamesTheLineTheKeyAndTheRemedy) {
  const std::vector<std::array<const char*, 3>> mistakes{
      {"\"heat\"", "\"haet\"", "a.toml:1: solver: is \"haet\"; did you mean heat?"},
      {"cells", "cels", "a.toml:3: grid.cels: is not a known key; did you mean cells?"},
      {"[10, 20]", "[10]", "a.toml:3: grid.cells: is [ 10 ]; give two or three counts"},
      {"[10, 20]", "[10, 0]", "a.toml:3: grid.cells[1]: is 0; give a whole number from 1"},
      {"[10, 20]", "[10, 2.5]", "a.toml:3: grid.cells[1]: is 2.5; give a whole number"},
      {"[10, 20]", "[1e9, 1e9]", "a grid has at most 1e15 cells"},
      {"[1.0, 2.0]", "[1.0]", "a.toml:4: grid.size: is [ 1.0 ]; give 2 lengths"},
      {"[1.0, 2.0]", "[1.0, nan]", "a.toml:4: grid.size[1]: is nan; give a finite number"},
      {"[1.0, 2.0]", "[1.0, 1e-300]", "a.toml:4: grid.size[1]: is 1e-300; give a length from"},
      {"steps = 100", "", "a.toml:5: time.steps: is missing; give time.steps, time.end or both"},
      {"steps = 100", "steps = 100\ndt = 0.01", "a.toml:7: time.dt: is 0.01; that is unstable; use at most 0.0024999"},
      {"steps = 100", "steps = 1,000", "a.toml:6: not valid TOML"},
      {"diffusivity = 1.0", "", "a.toml:7: heat.diffusivity: is missing; give a number, a formula"},
      {"diffusivity = 1.0", "diffusivity = 'x - 0.5'",
       "a.toml:8: heat.diffusivity: is \"x - 0.5\"; it may not be negative"},
      {"temperature", "temprature", "a.toml:10: initial.temprature: is not a known key; did you mean temperature?"},
      {"x + y", "x + t", "a.toml:10: initial.temperature: \"x + t\" uses t; its variables are x, y, z"},
      {"x + y", "x**2", "write a power as x^2"},
      {"x + y", "0,5", "write decimals with a point"},
      {"x + y", "x = 1 ? 2 : 3", "compare with =="},
      {"x + y", "sin(x", "a.toml:10: initial.temperature: cannot read the formula"},
      {"x + y", "1/0", "it must be finite"},
      {"all =", "x =", "boundary.y_low: is missing; temperature needs a wall there"},
      {"all =", "z = 'even'\nall =", "a.toml:12: boundary.z: is not a known key"},
      {"all =", "x_low = 'periodic'\nall =", "the opposite side is periodic"},
      {"{ value = 0.0 }", "0.0", "a.toml:12: boundary.all: is 0; use { value = ... }"},
      {"value = 0.0", "value = 0, gradient = 0", "either a value or a gradient"},
      {"[boundary]", "[run]\nsplit = '2by2'\n[boundary]", "a.toml:12: run.split: is \"2by2\"; write it as in 2x2x2"},
      {"[boundary]", "[run]\nsplit = '2x2'\nparts = 3\n[boundary]", "make them agree"}};
  for (const auto& mistake : mistakes)
    EXPECT_THAT(refusal_of([&] { read(edited(mistake[0], mistake[1])); }), HasSubstr(mistake[2]));
}

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

TEST(Input, RefusesDeepNestingAndNothingThatOnlyLooksLikeIt) {
  constexpr int deep = 100'000;
  for (const std::string& line :
       {repeated("a.", deep) + "a = 1", "[" + repeated("1.", deep) + "a]", repeated("',' . ", deep) + "a = 1",
        "a = " + repeated("[", deep), "a = { b = '''x'''', " + repeated("c.", deep) + "c = 1 }"})
    EXPECT_THAT(refusal_of([&] { read(clean + line); }),
                HasSubstr("a.toml:13: keys, lists and tables may be nested at most"));
  for (const std::string& setting : {repeated("a.", deep) + "a=1", "a={" + repeated("a.", deep) + "a=1}"})
    EXPECT_THAT(refusal_of([&] { read(clean, {setting}); }), HasSubstr("--set: keys, lists and tables may be nested"));

  const std::string sum = repeated("0.5+", 40) + "0";
  for (const Problem& problem :
       {read(edited("x + y", sum) + "# " + repeated("[.", 40)), read(clean, {"initial.temperature=" + sum})})
    EXPECT_EQ(problem.fields[0].initial.constant(), 20);
}

TEST(Input, ARefusalNamesTheFlagThatSetTheValue) {
  EXPECT_THAT(refusal_of([] { read(clean, {"time.steps=-1"}); }), HasSubstr("--set: time.steps: is -1"));
  EXPECT_THAT(refusal_of([] { read(clean, {"grid.cells[2]=1"}); }), HasSubstr("grid.cells has no item 2"));
  EXPECT_THAT(refusal_of([] { read(clean, {"steps"}); }), HasSubstr("is not KEY=VALUE"));
}

TEST(Input, ReadsAFileAsPeopleTypeIt) {
  const Problem problem = read(
      "\xEF\xBB\xBFSolver = 'HEAT'\r\n[Grid]\r\nCells = [1e1, 20.0]\r\nsize = [1, 2]\r\n[time]\r\nsteps = 1e2\r\n"
      "[heat]\r\ndiffusivity = '2 * SIN(Pi / 6)'\r\n[boundary]\r\nALL = 'Periodic'",
      {"GRID.cells[1] = 40"});
  EXPECT_EQ(problem.grid.cells, (Index{10, 40, 1}));
  EXPECT_EQ(problem.grid.periodic, 3);
  EXPECT_EQ(problem.steps, 100);
  EXPECT_DOUBLE_EQ(problem.dt, 0.9 * 0.5 / 500);
}

TEST(Input, TheNarrowerWallWins) {
  const Problem problem =
      read(clean, {"boundary={all={value=1}, x={value=2}, x_high={gradient=3}, temperature={y_high={value=4}}}"});
  const auto& walls = problem.fields[0].walls;
  EXPECT_EQ(walls[1][0].value.constant(), 1);
  EXPECT_EQ(walls[0][0].value.constant(), 2);
  EXPECT_EQ(walls[0][1].value.constant(), 3);
  EXPECT_FALSE(walls[0][1].odd);
  EXPECT_EQ(walls[1][1].value.constant(), 4);
}

TEST(Input, ARunStopsAtItsStepsOrItsEndWhicheverIsFirst) {
  const Problem by_end = read(clean, {"time.end=0.1"});
  EXPECT_EQ(by_end.steps, 45);
  EXPECT_DOUBLE_EQ(by_end.dt * 45, 0.1);
  EXPECT_EQ(read(clean, {"time.end=10"}).steps, 100);
  EXPECT_EQ(read(clean, {"time={end=0.007, dt=0.001}"}).steps, 7);
}

TEST(Formula, FollowsTheUsualRulesOfArithmetic) {
  const auto value = [](const std::string& text) { return Formula(text, "", {}).constant(); };
  EXPECT_EQ(value("-2^2"), -4);
  EXPECT_EQ(value("2^3^2"), 512);
  EXPECT_EQ(value("1/2"), 0.5);
  EXPECT_EQ(value("1\u00a0\u2212\u00a03"), -2);
  EXPECT_EQ(value("log(e)"), 1);
  EXPECT_EQ(value("pi"), 3.141592653589793);
  EXPECT_EQ(value("1 <= 2 && 3 != 4 ? floor(2.5) : 0"), 2);
}

}  // namespace
}  // namespace seam::test
