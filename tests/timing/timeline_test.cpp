#include "support/harness.hpp"
#include "support/test_device.hpp"

namespace seam::test {
namespace {

struct Stamp final : Event {
  double time = 0;

  void synchronize() const override {}
  double seconds_since(const Event& earlier) const override { return time - dynamic_cast<const Stamp&>(earlier).time; }
};

/// A queue on a clock that only the test moves.
struct HandQueue final : Queue {
  double now = 0;

  void run(std::function<void(Stream)> work) override { work(nullptr); }
  void record(Event& event) override { dynamic_cast<Stamp&>(event).time = now; }
  void wait(const Event& event) override { now = std::max(now, dynamic_cast<const Stamp&>(event).time); }
  void synchronize() override { ADD_FAILURE() << "timing may not make a queue wait"; }
  void post(const Flags& /*flags*/, Flag /*value*/) override {}
  void await(const Flags& /*flags*/, Flag /*value*/) override {}
  Work capture(const std::function<void()>& /*issue*/, const Flag* /*later*/) override { return {}; }
};

struct HandDevice final : TestDevice {
  HandDevice() : TestDevice(make_cpu_device(0)) {}
  std::unique_ptr<Event> make_event() override { return std::make_unique<Stamp>(); }
};

/// Ten passes in which a shell takes 1, the interior 5, and the link that follows the shell as long as given.
Ledger overlapped_passes(double transfer) {
  HandDevice device;
  HandQueue interior;
  HandQueue exchange;
  Timeline timeline(device, 1);
  const auto spend = [&](HandQueue& queue, double seconds, Cause cause) {
    const Timeline::Mark begin = timeline.mark(queue);
    queue.now += seconds;
    return timeline.lap(queue, begin, {cause});
  };
  timeline.start(exchange);
  for (int pass = 0; pass < 10; ++pass) {
    interior.wait(*timeline.mark(exchange));
    exchange.wait(*spend(interior, 1, Cause::compute));
    spend(interior, 5, Cause::compute);
    timeline.end_pass(exchange, spend(exchange, transfer, Cause::link));
  }
  exchange.wait(*timeline.mark(interior));
  timeline.stop(exchange);
  return timeline.ledgers().front();
}

TEST(Timeline, ALinkBehindTheInteriorCostsNothing) {
  EXPECT_THAT(overlapped_passes(3).seconds, testing::ElementsAre(60, 0, 0, 0, 0, 0, 0, 0));
}

TEST(Timeline, ASlowLinkCostsWhatSticksOut) {
  EXPECT_THAT(overlapped_passes(7).seconds, testing::ElementsAre(60, 0, 20, 0, 0, 0, 0, 0));
}

TEST(Timeline, AGraphIsSharedOutAsTheLatestPassesWereButForTheirGaps) {
  HandDevice device;
  HandQueue queue;
  Timeline timeline(device, 1);
  Tally tally;
  const auto pass_then_graphs = [&](double compute, double link) {
    queue.now += 100;
    const Timeline::Mark begin = timeline.mark(queue);
    queue.now += compute;
    const Timeline::Mark computed = timeline.lap(queue, begin, {Cause::compute});
    queue.now += link;
    timeline.end_pass(queue, timeline.lap(queue, computed, {Cause::link, 0, {&tally}}));
    for (int graph = 0; graph < 2; ++graph) timeline.replay(queue, [&](Stream /*stream*/) { queue.now += 20; });
  };
  timeline.start(queue);
  pass_then_graphs(3, 1), pass_then_graphs(2, 2);
  timeline.stop(queue);
  EXPECT_THAT(timeline.ledgers().front().seconds,
              testing::ElementsAre(3 + 30 + 2 + 20, 0, 1 + 10 + 2 + 20, 0, 0, 0, 0, 200));
  EXPECT_EQ(tally.busy, 33);
}

TEST(Timeline, AWaitBeyondWhatATransferTakesIsImbalance) {
  HandDevice device;
  HandQueue queue;
  Timeline timeline(device, 1);
  timeline.start(queue);
  for (const double call : {2, 3, 10}) {
    const Timeline::Mark begin = timeline.begin_lap(queue);
    queue.now += call;
    timeline.end_pass(queue, timeline.lap(queue, begin, {.cause = Cause::link, .longest = 3}));
  }
  timeline.stop(queue);
  EXPECT_THAT(timeline.ledgers().front().seconds, testing::ElementsAre(0, 0, 8, 7, 0, 0, 0, 0));
}

TEST(Timeline, TimesFewShortPassesAndStillMeetsAllKindsOfThem) {
  constexpr int passes = 100'000;
  constexpr double pass = 10e-6;
  HandDevice device;
  HandQueue queue;
  Timeline timeline(device, 1, Timing::sampled);
  int timed = 0;
  timeline.start(queue);
  for (int i = 0; i < passes; ++i) {
    const Timeline::Mark begin = timeline.begin_lap(queue);
    timed += begin != nullptr ? 1 : 0;
    queue.now += pass;
    timeline.end_pass(queue, timeline.lap(queue, begin, {i % 12 < 3 ? Cause::halo : Cause::compute}));
  }
  timeline.stop(queue);
  EXPECT_LT(timed, passes / 50);
  EXPECT_NEAR(timeline.ledgers().front().total(), passes * pass, 1e-6);
  EXPECT_NEAR(timeline.ledgers().front()[Cause::halo], passes * pass / 4, 0.025);
}

}  // namespace
}  // namespace seam::test
