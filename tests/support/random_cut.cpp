#include "support/random_cut.hpp"

#include <fmt/ranges.h>

#include <numeric>

namespace seam::test {
namespace {

RandomShape random_shape(Random& random, int thinnest) {
  RandomShape shape{random.between(2, 3), {}, {}, random.one_in(4)};
  // One axis is long enough for several tiles, and for an interior within a shell.
  const int long_axis = random.between(0, shape.dims - 1);
  const std::array longest = shape.dims == 2 ? std::array{1300, 150, 0} : std::array{260, 100, 60};
  for (int axis = 0; axis < shape.dims; ++axis) {
    const int count = shape.counts.emplace_back(random.pick(std::array{1, 1, 2, 2, 3}));
    const int least = count * thinnest * (shape.is_weighted ? 2 : 1) + 1;
    shape.cells.push_back(least + random.between(0, axis == long_axis ? longest[axis] : shape.dims == 2 ? 60 : 16));
  }
  return shape;
}

Settings random_cut(Random& random, const RandomShape& shape, bool on_gpu) {
  Settings settings{fmt::format("run.split=[{}]", fmt::join(shape.counts, ",")),
                    "run.fuse=" + random.word({"auto", "auto", "auto", "1", "2", "3", "5", "13", "32"}),
                    "run.overlap=" + random.word({"on", "off"}), "run.graphs=on"};
  if (shape.is_weighted) {
    std::vector<int> weights(std::accumulate(shape.counts.begin(), shape.counts.end(), 1, std::multiplies{}));
    for (int& weight : weights) weight = random.between(2, 3);
    settings.push_back(fmt::format("run.weights=[{}]", fmt::join(weights, ",")));
  }
  if (on_gpu) settings.push_back(random.word({"run.executor=plain", "run.executor=fused", "run.executor=auto"}));
  if (on_gpu && random.one_in(3)) settings.emplace_back("run.shared_memory_kib=64");
  if (!on_gpu) settings.push_back("run.shared_memory_kib=" + random.word({"0", "16", "64", "1024"}));
  return settings;
}

}  // namespace

void RandomCuts::compare(const std::string& solver, int thinnest,
                         const std::function<Settings(Random&, const RandomShape&)>& problem_on, int one_in) {
  for (int seed = 1; seed <= ceil_div(random_cases(), one_in); ++seed) {
    Random random(seed * 131 + solver.front());
    const RandomShape shape = random_shape(random, thinnest);
    const Settings problem = Settings{"solver=" + solver, fmt::format("grid.cells=[{}]", fmt::join(shape.cells, ","))} +
                             problem_on(random, shape);
    const std::string transport(random.pick(transports()));
    const Settings all = problem + random_cut(random, shape, on_gpu()) + Settings{"run.transport=" + transport};
    const Devices used = with_delays(devices_for(transport, random.between(1, 4)), seed);
    SCOPED_TRACE(fmt::format("seed {}, {} devices:\n{}", seed, used.size(), fmt::join(all, "\n")));

    // A move from another cut, a pause within a step and a look at the fields change nothing either.
    Simulation simulation(plan_of(all, used));
    const auto steps = static_cast<int>(simulation.plan().problem.steps);
    Simulation expected(plan_of(problem));
    if (random.one_in(3)) {
      expected.advance(random.between(0, steps), {}, random.between(1, 12));
      take_over(simulation, expected);
    }
    if (random.one_in(3))
      simulation.advance(random.between(0, steps - static_cast<int>(simulation.step())), {}, random.between(1, 12));
    simulation.digest();
    simulation.advance(steps - simulation.step());
    expected.advance(steps - expected.step());
    ASSERT_TRUE(have_same_bits(simulation, expected));
  }
}

}  // namespace seam::test
