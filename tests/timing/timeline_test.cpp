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
struct VirtualQueue final : Queue {
  double now = 0;

  void run(std::function<void(Stream)> work) override { work(nullptr); }
  void record(Event& event) override { dynamic_cast<Stamp&>(event).time = now; }
  void wait(const Event& event) override { now = std::max(now, dynamic_cast<const Stamp&>(event).time); }
  void synchronize() override { ADD_FAILURE() << "timing may not make a queue wait"; }
};

struct VirtualDevice final : TestDevice {
  VirtualDevice() : TestDevice(make_cpu_device(0)) {}
  std::unique_ptr<Event> make_event() override { return std::make_unique<Stamp>(); }
};

/// Ten passes in which a shell takes 1, the interior 5, and the link that follows the shell as long as given.
Ledger overlapped_passes(double transfer) {
  VirtualDevice device;
  VirtualQueue interior;
  VirtualQueue exchange;
  Timeline timeline(device, 1);
  const auto spend = [&](VirtualQueue& queue, double seconds, Cause cause) {
    const Timeline::Mark begin = timeline.mark(queue);
    queue.now += seconds;
    return timeline.lap(queue, begin, cause);
  };
  timeline.start(exchange);
  for (int pass = 0; pass < 10; ++pass) {
    interior.wait(*timeline.mark(exchange));
    exchange.wait(*spend(interior, 1, Cause::compute));
    spend(interior, 5, Cause::compute);
    timeline.end_batch(spend(exchange, transfer, Cause::link));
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

}  // namespace
}  // namespace seam::test
