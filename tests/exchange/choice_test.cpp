#include "seam/exchange/choice.hpp"

#include "support/harness.hpp"

namespace seam::test {
namespace {

using enum TransportKind;

Reading at(double gbps) { return {.bytes_per_second = gbps * 1e9}; }
constexpr Reading refused{.is_refused = true};
constexpr Reading corrupt{.is_corrupt = true, .bytes_per_second = 1e12};

TEST(Choice, APeerLinkALittleSlowerThanStagingIsSoundAndAMuchSlowerOneIsNot) {
  for (const double share : {12.0, 0.95, 0.7})
    EXPECT_EQ(best_transport({{direct, at(20 * share)}, {copy, at(20 * share)}, {staged, at(20)}}), direct) << share;
  for (const double share : {0.45, 0.14}) {
    const Readings readings{{direct, at(20 * share)}, {copy, at(20 * share)}, {staged, at(20)}};
    EXPECT_EQ(best_transport(readings), staged) << share;
    EXPECT_EQ(verdict_on(peer_evidence(readings)), Verdict::slow_peer);
  }
}

TEST(Choice, CopiesWinWhereStoresAreSlow) {
  EXPECT_EQ(best_transport({{direct, at(10)}, {copy, at(24)}, {staged, at(20)}}), copy);
}

TEST(Choice, CopiesLeaveTheGpuToTheInteriorUnlessTheyAreFarSlower) {
  EXPECT_EQ(best_transport({{direct, at(300)}, {copy, at(280)}, {staged, at(20)}}, true), copy);
  EXPECT_EQ(best_transport({{direct, at(300)}, {copy, at(50)}, {staged, at(20)}}, true), direct);
}

TEST(Choice, ALinkThatCorruptsOneTransportIsTrustedWithNone) {
  EXPECT_EQ(best_transport({{direct, corrupt}, {copy, at(300)}, {nccl, at(300)}, {staged, at(20)}}), staged);
  EXPECT_EQ(best_transport({{direct, corrupt}, {staged, corrupt}}), std::nullopt);
}

TEST(Choice, RanksThatShareNoMemoryUseMpi) {
  EXPECT_EQ(best_transport({{direct, refused}, {copy, refused}, {staged, refused}, {TransportKind::mpi, at(5)}}),
            TransportKind::mpi);
}

using Probing = OnHardware;

TEST_P(Probing, FindsEveryTransportSoundAndTimesIt) {
  for (const TransportKind kind : {direct, copy, staged}) {
    Fabric fabric(devices(2));
    const Reading reading = probe(fabric, std::array{Trial{0, 1, kind}}, 1 << 16).front();
    if (reading.is_refused && needs_peer_access(kind)) continue;  // a real machine may have no peer access
    EXPECT_TRUE(reading.is_sound()) << name_of(kind);
    EXPECT_GT(reading.seconds, 0);
    EXPECT_GE(reading.bytes_per_second * reading.seconds, 0.99 * (1 << 16));
  }
}

SEAM_ON_EACH_HARDWARE(Probing);

}  // namespace
}  // namespace seam::test
