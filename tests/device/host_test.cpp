#include "seam/device/host.hpp"

#include <fmt/format.h>

#include "seam/device/shared_memory.hpp"
#include "support/harness.hpp"

namespace seam::test {
namespace {

TEST(OnCpus, BindsToTheListedOnesThatAreAllowedAndLetsGo) {
  const std::vector<int> allowed = host_cpus();
  {
    const OnCpus near(fmt::format("5000-5003,{}-5001,6000", allowed.back()));
    EXPECT_THAT(host_cpus(), testing::ElementsAre(allowed.back()));
  }
  for (const char* useless : {"", "5000-5003"}) {
    const OnCpus near(useless);
    EXPECT_EQ(host_cpus(), allowed);
  }
}

TEST(SharedMemory, IsTheLendersAndNoLaterFileOfTheSameNumber) {
  Loan loan = lend_host_memory(100);
  loan.memory.get()[99] = std::byte{7};
  EXPECT_EQ(borrow_host_memory(loan.ticket).get()[99], std::byte{7});
  loan.memory.reset();
  const Loan later = lend_host_memory(100);
  EXPECT_FALSE(borrow_host_memory(loan.ticket));
}

}  // namespace
}  // namespace seam::test
