#include "seam/grid/halo_plan.hpp"
#include "seam/kernels/offset.hpp"
#include "seam/kernels/stages.hpp"
#include "support/harness.hpp"

namespace seam::test {
namespace {

using A = Field<"a">;
using B = Field<"b">;

template <class... Entries>
struct Stage {
  using Access = seam::Access<Entries...>;
};

template <class... Stages>
std::vector<Reach> ghosts_of(int repeats) {
  return pass_reach(list_uses<3, Stages...>(), sizeof...(Stages), repeats).ghosts;
}

/// To the middle one of 27 parts.
std::size_t count_messages(const std::vector<Reach>& ghosts) {
  return messages_to(13, Split({3, {30, 30, 30}}, {3, 3, 3}), ghosts, centres).size();
}

TEST(Reach, ARepeatedStarReachesEdgesAndThenCorners) {
  using Star = Stage<Read<A, star(1)>, Write<A>>;
  EXPECT_EQ(count_messages(ghosts_of<Star>(1)), 6);
  EXPECT_EQ(count_messages(ghosts_of<Star>(2)), 18);
  EXPECT_EQ(count_messages(ghosts_of<Star>(3)), 26);
  EXPECT_EQ(ghosts_of<Star>(3)[0].below, (Index{3, 3, 3}));
}

TEST(Reach, ABoxReachesCornersAtOnce) { EXPECT_EQ(count_messages(ghosts_of<Stage<Read<A, box(1)>, Write<A>>>(1)), 26); }

TEST(Reach, AOneSidedFootprintHasGhostsOnOneSide) {
  const auto ghosts = ghosts_of<Stage<Read<A, offsets(-1_x)>, Write<A>>>(5);
  EXPECT_EQ(ghosts[0].below, (Index{5, 0, 0}));
  EXPECT_EQ(ghosts[0].above, Index{});
  EXPECT_EQ(count_messages(ghosts), 1);
}

TEST(Reach, StagesAddUpAndAScratchFieldNeedsNoGhosts) {
  const auto ghosts = ghosts_of<Stage<Read<A, star(2)>, Write<B>>, Stage<Read<B, star(1)>, Write<A>>>(2);
  EXPECT_EQ(ghosts[0].above, (Index{6, 6, 6}));
  EXPECT_EQ(ghosts[1].widest(), Index{});
}

}  // namespace
}  // namespace seam::test
