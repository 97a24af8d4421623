// An embedded simulation's fields as Kokkos views, on all ranks and on communicators of one.
#include <gmock/gmock.h>

#include "seam/kokkos.hpp"
#include "seam/mpi.hpp"
#include "seam/solvers/solvers.hpp"

namespace seam::test {
namespace {

Input block(const std::string& devices, const std::string& temperature) {
  Input input = Input::parse(R"(precision = "f32"
                                grid = { cells = [24, 12, 10], size = [24, 12, 10] }
                                time.steps = 9
                                heat.diffusivity = 1
                                boundary = { all = { value = 3 }, z = "periodic" }
                                run.parts = 8)",
                             "block");
  input.set_text("run.devices", devices);
  input.set_text("initial.temperature", temperature);
  return input;
}

void write_ramp(const PartView<float, 3>& part) {
  const auto t = part.view;
  const Index low = part.box.low;
  Kokkos::parallel_for(
      part.policy(), KOKKOS_LAMBDA(int i, int j, int k) { t(i, j, k) = low.x + i + (low.y + j) * (low.z + k); });
}

double sum_of(const PartView<const float, 3>& part) {
  const auto t = part.view;
  double sum = 0;
  Kokkos::parallel_reduce(
      part.policy(), KOKKOS_LAMBDA(int i, int j, int k, double& own) { own += t(i, j, k); }, sum);
  return sum;
}

class Views : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "gpu" && find_gpus().gpus.empty()) GTEST_SKIP() << "needs a GPU";
  }
};

TEST_P(Views, ReadAndWriteEveryCellOnce) {
  const Ranks all = ranks_of(MPI_COMM_WORLD);
  Embedded shared(heat_solver(), block(GetParam(), "0"), all);
  for_each_part<float, 3>(shared, "temperature", write_ramp);
  double sum = 0;
  for_each_part<const float, 3>(shared, "temperature", [&](const auto& part) { sum += sum_of(part); });
  EXPECT_EQ(all.sum(std::vector{sum}).front(), 276 * 12 * 10 + 24 * 66 * 45);

  Embedded alone(heat_solver(), block("cpu", "x - 0.5 + (y - 0.5) * (z - 0.5)"), ranks_of(MPI_COMM_SELF));
  shared.advance_to_end(), alone.advance_to_end();
  EXPECT_EQ(shared.checksum(), alone.checksum());
}

TEST_P(Views, MustHaveTheInputsPrecision) {
  Embedded heat(heat_solver(), block(GetParam(), "0"));
  const auto look = [&] { for_each_part<const double, 3>(heat, "temperature", [](const auto& /*part*/) {}); };
  EXPECT_THAT(look, testing::ThrowsMessage<InputError>(testing::HasSubstr("the input's precision")));
}

TEST_P(Views, RanksMustAgreeOnTheInput) {
  const Ranks all = ranks_of(MPI_COMM_WORLD);
  if (!all.are_several()) GTEST_SKIP() << "needs several ranks";
  const auto build = [&] { const Embedded heat(heat_solver(), block(GetParam(), std::to_string(all.own())), all); };
  EXPECT_THAT(build, testing::ThrowsMessage<InputError>(testing::HasSubstr("in rank 1, differs")));
}

INSTANTIATE_TEST_SUITE_P(, Views, testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace seam::test
