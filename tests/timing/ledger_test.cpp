#include "seam/timing/bottleneck.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"

namespace seam::test {
namespace {

using testing::ElementsAre;

std::vector<Ledger> booked(const std::vector<Span>& spans, double end, int parts = 1) {
  return book(spans, end, parts).ledgers;
}

TEST(Ledger, BooksOnlyTheExposedShareOfAWait) {
  const auto ledgers = booked(
      {{Cause::compute, 0, 0, 5}, {Cause::imbalance, 0, 1, 6}, {Cause::link, 0, 6, 8}, {Cause::halo, 0, 8, 11}}, 15);
  EXPECT_THAT(ledgers[0].seconds, ElementsAre(5, 3, 2, 1, 0, 0, 0, 4));
}

TEST(Ledger, TellsALinksHiddenTimeFromItsExposedTime) {
  Tally tally;
  const Account account = book(std::vector<Span>{{Cause::compute, 1, 0, 5}, {Cause::link, 0, 2, 7, {&tally}}}, 7, 2);
  EXPECT_THAT(account.tallies.at(&tally), testing::FieldsAre(5, 2));
  for (const Ledger& ledger : account.ledgers)
    EXPECT_EQ(std::pair(ledger.hidden_link, ledger[Cause::link]), std::pair(3.0, 2.0));
}

TEST(Bottleneck, IsTheLargestEntryWithSharedTimeCountedAsCompute) {
  const auto named = [](const std::vector<Ledger>& ledgers) { return name_bottleneck(ledgers, "from a to b"); };
  EXPECT_THAT(named({{{3, 0, 4, 0, 0, 0, 3, 0}}}), testing::HasSubstr("is compute: kernels take 60%"));
  EXPECT_THAT(named({{{3, 1, 6}}}), testing::HasSubstr("is the link from a to b: waiting for ghosts takes 60%"));
  EXPECT_THAT(named({{{1, 0, 0, 9}}, {{9, 0, 0, 1}}, {{1, 0, 0, 9}}}), testing::HasSubstr("part 1 waits the least"));
  EXPECT_THAT(named({{{6, 0, 1, 3}}}), testing::HasSubstr("60% of the time, imbalance 30%, and waiting for links 10%"));
  EXPECT_EQ(named({{}}), "");
}

TEST(Ledger, CountsAShellBesideItsInteriorOnce) {
  EXPECT_EQ(booked({{Cause::compute, 0, 0, 2}, {Cause::compute, 0, 0, 5}}, 5)[0][Cause::compute], 5);
}

TEST(Ledger, GivesADeviceToOnePartAtATime) {
  const auto ledgers = booked({{Cause::compute, 0, 0, 4}, {Cause::compute, 1, 0, 6}, {Cause::compute, 2, 0, 2}}, 6, 3);
  for (const Ledger& ledger : ledgers) EXPECT_THAT(ledger.seconds, ElementsAre(2, 0, 0, 0, 0, 0, 4, 0));
}

TEST(Ledger, BooksEveryInstantOnce) {
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    std::vector<Span> spans(random.between(0, 20));
    for (Span& span : spans) {
      span = {static_cast<Cause>(random.between(0, 5)), random.between(0, 2), 1.0 * random.between(-10, 100)};
      span.end = span.begin + random.between(0, 30);
    }
    for (const Ledger& ledger : booked(spans, 100, 3)) ASSERT_EQ(ledger.total(), 100);
  }
}

}  // namespace
}  // namespace seam::test
