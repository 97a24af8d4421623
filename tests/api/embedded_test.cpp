// A simulation that a program builds and drives itself.
#include "seam/embedded.hpp"

#include <atomic>
#include <filesystem>

#include "seam/kernels/host/rows.hpp"
#include "seam/solvers/solvers.hpp"
#include "support/harness.hpp"

namespace seam::test {
namespace {

class Embedding : public OnHardware {
 protected:
  Embedding() { start_kokkos(); }

  static Input in_parts(const Settings& settings) {
    return input_of(settings + Settings{"run.split=2x2", on_gpu() ? "run.devices=gpu" : "run.devices=cpu"});
  }
  static std::uint64_t checksum_of(const Settings& settings) { return simulate(settings)->digest().checksum; }

  static Settings plate() {
    return {"solver=heat",
            "grid.cells=[40,24]",
            "grid.size=[40,24]",
            "time={steps=21, dt=0.01}",
            "heat.diffusivity=1 + x / 8",
            "boundary.all={value=1}",
            "initial.temperature=x + y*y",
            "boundary.y=periodic"};
  }
  static Settings survey() {
    return {"solver=wave",           "grid.cells=[60,50]",       "grid.size=[60,50]",
            "time.steps=30",         "wave.velocity=1 + x / 64", "wave.absorbing_cells=10",
            "boundary.all=absorbing"};
  }

  static void fill(Embedded& simulation, std::string_view field, double (*value)(double x, double y)) {
    const auto write = [&](const PartField& part) {
      for_each(part.box, [&](Index p) { part.array.at<double>(p) = value(p.x + 0.5, p.y + 0.5); });
    };
    simulation.visit(field, {.writes = true, .call = write});
  }
};

TEST_P(Embedding, GivesTheProgramsBitsInAnyStrides) {
  Embedded heat(heat_solver(), in_parts(plate()));
  heat.advance(5);
  EXPECT_EQ(heat.time(), 5 * 0.01);
  heat.advance_to_end();
  EXPECT_EQ(heat.step(), 21);
  EXPECT_EQ(heat.checksum(), checksum_of(plate()));
  EXPECT_EQ(heat.ledgers().size(), 4);
  heat.advance(3);
  EXPECT_EQ(heat.checksum(), checksum_of(plate() + Settings{"time.steps=24"}));
}

TEST_P(Embedding, PassesOnWhatIsWrittenToTheNeighbours) {
  Embedded heat(heat_solver(), in_parts(plate()));
  heat.advance(4);
  fill(heat, "temperature", [](double x, double y) { return x * y; });
  fill(heat, "diffusivity", [](double /*x*/, double y) { return 2 + y / 16; });
  heat.advance(21);
  const Settings changed = plate() + Settings{"heat.diffusivity=2 + y / 16"};
  EXPECT_EQ(heat.checksum(), checksum_of(changed + Settings{"initial.temperature=x * y"}));

  heat.reset();
  heat.advance_to_end();
  EXPECT_EQ(heat.checksum(), checksum_of(changed));
}

TEST_P(Embedding, TakesWhatIsWrittenAtStepZeroAsTheInitialState) {
  const Settings box{"grid={cells=[32,32], size=[32,32]}", "time={steps=6, dt=0.01}", "boundary.all=periodic"};
  const std::vector<std::pair<Solver, Settings>> cases{
      {wave_solver(), {"solver=wave", "wave.velocity=2"}},
      {lbm_solver(), {"solver=lbm", "lbm.viscosity=1", "initial.velocity_x=x / 32"}},
      {euler_solver(), {"solver=euler", "initial.density=1 + y / 32"}}};
  for (const auto& [solver, own] : cases) {
    SCOPED_TRACE(solver.name);
    Embedded simulation(solver, in_parts(box + own + Settings{"initial.pressure=1"}));
    for (int run = 0; run < 2; ++run) {
      simulation.checksum();
      fill(simulation, "pressure", [](double x, double y) { return 1 + x * y / 1024; });
      simulation.advance_to_end();
      EXPECT_EQ(simulation.checksum(), checksum_of(box + own + Settings{"initial.pressure=1 + x * y / 1024"}));
      if (solver.name != "wave") {
        EXPECT_THAT(refusal_of([&] { simulation.visit("pressure", {.writes = true, .call = {}}); }),
                    testing::HasSubstr("no step reads pressure"));
      }
      simulation.reset();
    }
  }
}

TEST_P(Embedding, ShootsAgainAndAgainWithoutReadingTheModel) {
  std::atomic<int> calls = 0;
  Input input = in_parts(survey());
  input.set_function("wave.velocity", [&](double x, double /*y*/, double /*z*/) { return ++calls, 1 + x / 64; });
  Embedded wave(wave_solver(), input);
  for (int shot = 0; shot < 5; ++shot) {
    const std::string x = std::to_string(14.3 + 7.85 * shot);
    const Settings points{
        "source=[{position=[" + x + ", 25], frequency=0.2}]",
        "receiver=[{position=[20, 24.5], to=[" + x + ", 30], count=" + std::to_string(2 + shot) + "}]"};
    calls = 0;
    wave.reset(input_of(points));
    wave.advance_to_end();
    EXPECT_LT(calls, 60 * 50 / 2) << "a source reads the velocity around itself only";
    const auto fresh = simulate(survey() + points);
    EXPECT_EQ(wave.checksum(), fresh->digest().checksum);
    EXPECT_EQ(wave.time_series().traces, fresh->time_series().traces);
  }
}

TEST_P(Embedding, ShowsScalars) {
  const Settings square{"solver=poisson", "grid.cells=[20,20]", "poisson.source=1", "boundary.all={value=0}"};
  Embedded poisson(poisson_solver(), in_parts(square));
  poisson.advance_to_end();
  EXPECT_EQ(poisson.scalar("iterations"), simulate(square)->shown_scalars().front().second);
  EXPECT_THAT(refusal_of([&] { poisson.scalar("iteration"); }), testing::HasSubstr("iterations"));
}

TEST_P(Embedding, RefusesMistakesAndGoesOn) {
  using testing::HasSubstr;
  const auto building = [](const std::string& setting) {
    return refusal_of([&] { const Embedded heat(heat_solver(), in_parts(plate() + Settings{setting})); });
  };
  EXPECT_THAT(building("output.every=3"), HasSubstr("writes no files"));
  EXPECT_THAT(building("heat.difusivity=3"), HasSubstr("diffusivity"));

  Embedded wave(wave_solver(), in_parts(survey() + Settings{"source=[{position=[30, 25], frequency=0.2}]"}));
  wave.advance_to_end();
  const std::uint64_t checksum = wave.checksum();
  EXPECT_THAT(refusal_of([&] { wave.visit("presure", {}); }), HasSubstr("pressure"));
  EXPECT_THAT(refusal_of([&] { wave.advance(-1); }), HasSubstr("cannot advance by -1"));
  EXPECT_THAT(refusal_of([&] { wave.reset(input_of({"source=[{position=[61, 1], frequency=1}]"})); }),
              HasSubstr("position"));
  EXPECT_THAT(refusal_of([&] { wave.reset(input_of({"time.steps=3"})); }), HasSubstr("time"));
  EXPECT_EQ(wave.checksum(), checksum);
  wave.reset(Input());
  wave.advance_to_end();
  EXPECT_EQ(wave.checksum(), checksum);
}

TEST_P(Embedding, PlacesSourcesAlikeAtEachReset) {
  const std::string source = "{position=[30.2, 25.3], wavelet=1}";  // where all parts meet
  const Settings problem = survey() + Settings{"time.steps=1", "source=[" + source + "," + source + "]"};
  const std::uint64_t expected = checksum_of(problem);
  Embedded wave(wave_solver(), in_parts(problem));
  for (int shot = 0; shot < (on_gpu() ? 3 : 100); ++shot) {
    wave.reset(Input());
    wave.advance(1);
    ASSERT_EQ(wave.checksum(), expected) << shot;
  }
}

TEST_P(Embedding, LeavesNoThreadsOrFilesBehind) {
  const auto two_at_once = [] {
    Embedded first(heat_solver(), in_parts(plate()));
    Embedded second(heat_solver(), in_parts(plate()));
    first.advance(1), second.advance(2), first.advance(1);
    EXPECT_EQ(first.checksum(), second.checksum());
  };
  const auto count = [](const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); };
  two_at_once();  // CUDA keeps threads of its own
  const std::pair before{count("/proc/self/task"), count("/proc/self/fd")};
  constexpr int rounds = 6;
  for (int round = 0; round < rounds; ++round) two_at_once();
  EXPECT_LT(count("/proc/self/task"), before.first + rounds);  // a thread is still listed just after it has been joined
  EXPECT_EQ(count("/proc/self/fd"), before.second);
}

SEAM_ON_EACH_HARDWARE(Embedding);

}  // namespace
}  // namespace seam::test
