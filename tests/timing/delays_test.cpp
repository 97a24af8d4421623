// Puts delays into the real schedule and looks for them in the ledger: on a virtual clock, and on a card's own.
#include <fmt/ranges.h>

#include "support/harness.hpp"
#include "support/test_device.hpp"
#include "support/virtual_device.hpp"

namespace seam::test {
namespace {

using enum Cause;

enum class Clock { virtual_clock, card };
void PrintTo(Clock clock, std::ostream* out) { *out << (clock == Clock::card ? "card" : "virtual"); }

constexpr double delay = 2e-3;
constexpr int passes = 40;
const Settings row_of_three{"solver=heat",       "heat.diffusivity=1", "grid.cells=[16,16,48]",
                            "boundary.all=even", "run.split=1x1x3",    "run.fuse=1",
                            "run.overlap=off",   "run.graphs=off",     fmt::format("time.steps={}", passes)};

/// Holds a stream for a while, by its device's clock.
class Brake {
 public:
  explicit Brake(Device& device) : kernels_(device.kernels()), stamps_(device.allocate(64 * sizeof(std::int64_t))) {}

  void operator()(double seconds, Stream stream) {
    if (seconds == 0) return;
    std::int64_t* stamp = reinterpret_cast<std::int64_t*>(stamps_.get()) + uses_++ % 64;
    kernels_.stamp_time(stamp, stream), kernels_.hold(stamp, seconds, stream);
  }

 private:
  const ArrayKernels& kernels_;
  Buffer stamps_;
  std::atomic<unsigned> uses_ = 0;
};

/// It is late with its share of each reduction.
class SlowReducer final : public TestDevice {
 public:
  explicit SlowReducer(const std::shared_ptr<Device>& inner)
      : TestDevice(inner), brake_(*inner), kernels_(inner->kernels()) {
    kernels_.settle = [=, this](const Settlement& task, Stream stream) {
      brake_(task.half == Settlement::Half::publish ? test::delay : 0, stream);
      inner->kernels().settle(task, stream);
    };
  }
  const ArrayKernels& kernels() override { return kernels_; }

 private:
  Brake brake_;
  ArrayKernels kernels_;
};

class Delays : public testing::TestWithParam<Clock> {
 protected:
  void SetUp() override {
    if (on_card() && find_gpus().gpus.empty()) GTEST_SKIP() << "needs a GPU";
    devices = on_card() ? gpus(3) : virtual_devices(3);
  }
  static bool on_card() { return GetParam() == Clock::card; }

  /// Each launch of the first chain takes `seconds(box)` longer.
  void slow_kernels(Plan& plan, const std::function<double(const Box&)>& seconds) {
    auto& chain = const_cast<Chain&>(*plan.chains.front().chain);
    const auto brake = std::make_shared<Brake>(*devices.front());
    const auto slow = [&](auto& kernels) {
      for (auto& kernel : kernels)
        kernel.launch = [=, inner = kernel.launch](const Launch& launch, auto... rest) {
          (*brake)(seconds(launch.frame.box), std::get<Stream>(std::tuple(rest...)));
          inner(launch, rest...);
        };
    };
    slow(chain.kokkos), slow(chain.fused);
  }

  /// The part's ledger holds these multiples of `delay` for each pass, and nothing else.
  static void expect(const Simulation& run, int part, const std::map<Cause, double>& delays, int count = passes) {
    const Ledger ledger = run.ledgers()[part] * (1 / (count * delay));
    for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
      const auto wanted = delays.find(static_cast<Cause>(cause));
      EXPECT_NEAR(ledger.seconds[cause], wanted != delays.end() ? wanted->second : 0, on_card() ? 0.1 : 0.03)
          << cause_names[cause] << " of part " << part;
    }
    EXPECT_NEAR(ledger.total() * count * delay / run.wall_seconds(), 1, 0.02);
    if (on_card()) fmt::print("part {}, in delays: {:.3f}\n", part, fmt::join(ledger.seconds, " "));
  }

  static std::unique_ptr<Simulation> advanced(const Plan& plan) {
    auto run = std::make_unique<Simulation>(plan);
    run->advance(plan.problem.steps);
    return run;
  }

  Devices devices;
};

TEST_P(Delays, InAKernelAreThatPartsComputeAndItsNeighboursImbalance) {
  for (const std::string transport : {"direct", "copy", "staged"}) {
    Plan plan = plan_of(row_of_three + Settings{"run.transport=" + transport}, devices);
    slow_kernels(plan, [](const Box& box) { return box.low.z == 16 ? delay : 0; });
    const auto run = advanced(plan);
    expect(*run, 0, {{imbalance, 1}}), expect(*run, 1, {{compute, 1}}), expect(*run, 2, {{imbalance, 1}});
  }
}

TEST_P(Delays, InAKernelAreSharedTimeForTheDevicesOtherParts) {
  devices.resize(1);
  Plan plan = plan_of(row_of_three, devices);
  slow_kernels(plan, [](const Box& box) { return box.low.z == 16 ? delay : 0; });
  const auto run = advanced(plan);
  expect(*run, 0, {{shared, 1}}), expect(*run, 1, {{compute, 1}});
}

TEST_P(Delays, InALinkAreLinkTimeAtItsEndsAndImbalanceBeyond) {
  for (const std::string transport : {"direct", "copy", "staged"}) {
    Plan plan = plan_of(row_of_three + Settings{"run.transport=" + transport}, devices);
    for (Link& each : plan.links)
      if (each.from + each.to == 1) each.emulated = LinkSpeed(1e15, delay);
    if (transport == "direct") plan.links[2].transport = TransportKind::copy;  // or one kernel would carry both
    const auto run = advanced(plan);
    expect(*run, 0, {{Cause::link, 1}}), expect(*run, 1, {{Cause::link, 1}}), expect(*run, 2, {{imbalance, 1}});
    EXPECT_NEAR(run->traffic()[0].exposed_seconds() / (passes * delay), 1, 0.1);
    EXPECT_NEAR(run->traffic()[3].busy_seconds() / (passes * delay), 0, 0.1);
  }
}

TEST_P(Delays, InALinkCountOnlyAsFarAsTheInteriorDoesNotHideThem) {
  devices.resize(1);
  for (const double transfer : {0.5, 1.0, 2.5}) {
    const Settings ring{"run.split=1x1x1", "boundary.z=periodic", "run.overlap=on", "run.transport=copy",
                        fmt::format("run.link=1000TB/s,{}s", transfer * delay)};
    Plan plan = plan_of(row_of_three + ring, devices);
    slow_kernels(plan, [](const Box& box) { return box.size().z > 16 ? delay : 0; });
    const auto run = advanced(plan);
    const double exposed = std::max(0.0, transfer - 1);
    expect(*run, 0, {{compute, 1}, {Cause::link, exposed}});
    EXPECT_NEAR(run->ledgers()[0].hidden_link / (passes * delay), transfer - exposed, 0.1);
    EXPECT_NEAR(run->traffic()[0].exposed_seconds() / (passes * delay), exposed, 0.1);
    EXPECT_NEAR(run->traffic()[0].busy_seconds() / (passes * delay), transfer, 0.1);
  }
}

TEST_P(Delays, InOneNeighbourAreToldFromASlowLink) {
  Plan plan = plan_of(row_of_three + Settings{"run.split=1x1x2", fmt::format("run.link=1000TB/s,{}s", delay)}, devices);
  slow_kernels(plan, [](const Box& box) { return box.low.z == 0 ? 3 * delay : 0; });
  const auto run = advanced(plan);
  expect(*run, 0, {{compute, 3}, {Cause::link, 1}});
  expect(*run, 1, {{Cause::link, 1}, {imbalance, 3}});
}

TEST_P(Delays, InAReductionAreReduceTimeForAll) {
  devices[1] = std::make_shared<SlowReducer>(devices[1]);
  const auto run = advanced(plan_of({"solver=relax", "relax.tolerance=1", "grid.cells=[16,16,48]", "boundary.all=even",
                                     "run.split=1x1x3", "run.fuse=4", fmt::format("time={{steps={}, dt=1}}", passes)},
                                    devices));
  for (const int part : {0, 1, 2})
    EXPECT_NEAR(run->ledgers()[part][reduce] / (passes * delay), 1, on_card() ? 0.1 : 0.03);
}

TEST_P(Delays, InTheDiskAreOutputTimeForAll) {
  Simulation run(plan_of(row_of_three, devices));
  double slept = 0;
  for (int snapshot = 0; snapshot < 4; ++snapshot) {
    run.advance(1);
    run.stall(Cause::output, [&] {
      const double begin = host_seconds();
      std::this_thread::sleep_for(std::chrono::duration<double>(10 * delay));
      slept += host_seconds() - begin;
    });
  }
  for (const int part : {0, 1, 2}) expect(run, part, {{output, slept / (passes * delay)}});
}

TEST_P(Delays, InPassesTooShortToTimeAreFoundFromSamples) {
  constexpr double brief = 1e-4;
  constexpr int steps = 1000;
  devices.resize(1);
  const Settings ring{"run.split=1x1x1",
                      "boundary.z=periodic",
                      "run.transport=direct",
                      fmt::format("time.steps={}", steps),
                      fmt::format("run.link=1000TB/s,{}s", 2 * brief),
                      on_card() ? "run.graphs=on" : "run.graphs=off"};
  Plan plan = plan_of(row_of_three + ring, devices);
  slow_kernels(plan, [](const Box& /*box*/) { return 2 * brief; });
  const auto run = advanced(plan);
  expect(*run, 0, {{compute, 1}, {Cause::link, 1}}, static_cast<int>(std::lround(steps * 2 * brief / delay)));
  EXPECT_GT(run->shared_out_seconds(), 0.5 * run->ledgers()[0].total());
}

INSTANTIATE_TEST_SUITE_P(, Delays, testing::Values(Clock::virtual_clock, Clock::card),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace seam::test
