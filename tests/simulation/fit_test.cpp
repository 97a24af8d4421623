// Plans for machines that exist only on paper.
#include "seam/simulation/fit.hpp"

#include "seam/simulation/memory.hpp"
#include "support/harness.hpp"
#include "support/test_device.hpp"

namespace seam::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Fitting : public testing::Test {
 protected:
  struct Card {
    double speed = 1;
    double gigabytes = 80;
    bool drives_display = false;
  };

  void fit(const std::vector<Card>& cards, const Settings& settings = {}, bool is_listed = false) {
    DeviceChoice choice{{}, "", is_listed};
    std::vector<double> speeds;
    for (const Card& card : cards) {
      const auto number = static_cast<int>(speeds.size());
      const auto gpu = std::make_shared<TestDevice>(make_cpu_device(number));
      gpu->info().label = gpu->info().uuid = "gpu " + std::to_string(number);
      gpu->info().cuda_ordinal = number, gpu->info().drives_display = card.drives_display;
      gpu->memory = static_cast<std::size_t>(card.gigabytes * 1e9);
      choice.devices.push_back(gpu), speeds.push_back(card.speed);
    }
    const Input input = input_of(Settings{"solver=heat", "heat.diffusivity=1", "time.steps=9", "boundary.all=even",
                                          "grid.cells=[900,900,900]", "run.executor=plain"} +
                                 settings);
    Options options = read_options(input["run"]);
    options.is_supposed = true;  // so the solver need not be compiled for GPUs
    plan = fit_plan(problem_of(input), options, choice, [&](auto&&...) { return speeds; });
  }

  /// By the cards' numbers.
  std::map<int, std::int64_t> percentages() const {
    std::map<int, std::int64_t> cells;
    for (int part = 0; part < plan.split.parts(); ++part)
      cells[plan.devices[plan.device_of(part)]->info().number] += plan.split.box(part).volume();
    for (auto& [card, count] : cells) count = std::llround(100.0 * count / plan.problem.grid.cells.product());
    return cells;
  }

  using Shares = std::map<int, std::int64_t>;
  Plan plan;
};

TEST_F(Fitting, CardsThatAreAlikeGetEqualSharesAndNoNote) {
  fit({{1}, {0.93}, {0.97}, {0.9}});
  EXPECT_EQ(percentages(), (Shares{{0, 25}, {1, 25}, {2, 25}, {3, 25}}));
  EXPECT_THAT(plan.notes, testing::IsEmpty());
}

TEST_F(Fitting, ACardOfHalfTheSpeedGetsHalfTheShare) {
  for (const char* parts : {"run.parts=auto", "run.parts=6"}) {
    fit({{1}, {0.5}, {1}}, {parts});
    EXPECT_EQ(percentages(), (Shares{{0, 40}, {1, 20}, {2, 40}})) << parts;
    EXPECT_THAT(plan.notes, ElementsAre("shares follow each card's speed: gpu 0 40%, gpu 2 40%, gpu 1 20%"));
  }
}

TEST_F(Fitting, ACardWithLittleFreeMemoryGetsWhatFits) {
  fit({{}, {1, 1.0}, {}, {}});
  EXPECT_EQ(percentages(), (Shares{{0, 31}, {1, 8}, {2, 31}, {3, 31}}));
  const MemoryUse use = memory_use(plan, 0);
  EXPECT_EQ(refusal_of([&] { refuse_if_too_large(plan, use, {}); }), "(accepted)");
}

TEST_F(Fitting, OnlyAMuchSlowerDisplayCardIsLeftOutAndOnlyIfItWasNotNamed) {
  fit({{0.2, 80, true}, {}, {}});
  EXPECT_EQ(percentages(), (Shares{{1, 50}, {2, 50}}));
  EXPECT_THAT(plan.notes, ElementsAre(HasSubstr("gpu 0 is left out: it drives a display")));
  fit({{0.9, 80, true}, {}});
  EXPECT_EQ(percentages(), (Shares{{0, 50}, {1, 50}}));
  fit({{0.25, 80, true}, {}}, {}, true);
  EXPECT_EQ(percentages(), (Shares{{0, 20}, {1, 80}}));
}

TEST_F(Fitting, FewerPartsTakeTheFasterCards) {
  fit({{0.5}, {1}, {1}}, {"run.parts=2"});
  EXPECT_EQ(percentages(), (Shares{{1, 50}, {2, 50}}));
}

TEST_F(Fitting, EightPartsOnFourCardsAreTwoEach) {
  fit({{}, {}, {}, {}}, {"run.parts=8"});
  for (int device = 0; device < 4; ++device) EXPECT_THAT(plan.parts_on(device), testing::SizeIs(2));
}

}  // namespace
}  // namespace seam::test
