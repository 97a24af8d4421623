// The exchange alone. Cells hold their global index, and ghosts start as -1.
#include "seam/halo.hpp"

#include <gmock/gmock.h>

#include "seam/input/error.hpp"
#include "seam/kernels/grid.hpp"
#include "seam/mpi.hpp"
#include "support/random.hpp"

namespace seam::test {
namespace {

class Halos : public testing::TestWithParam<Memory> {
 protected:
  void SetUp() override {
    if (GetParam() == Memory::host) return;
    const GpuSearch search = find_gpus();
    if (search.gpus.empty()) GTEST_SKIP() << "needs a GPU: " << search.why_none;
    device_ = search.gpus.front();
    device_->make_current();
  }

  HaloSettings random_settings(Random& random) const {
    HaloSettings settings{.cells = {}, .ghosts = random.between(1, 3), .arrays = 2, .memory = GetParam()};
    for (int axis = random.between(2, 3); axis-- > 0;) {
      settings.cells.push_back(settings.ghosts * ranks_.count() + random.between(0, 20));
      settings.periodic[axis] = random.one_in(2);
    }
    settings.precision = random.one_in(2) ? Precision::f32 : Precision::f64;
    if (random.one_in(2)) {
      settings.transport = random.pick(
          std::array{TransportKind::direct, TransportKind::copy, TransportKind::staged, TransportKind::mpi});
    }
    return settings;
  }

  /// The second array is padded, and goes along every other time.
  template <class Real>
  void exchange(Halo& halo, const Grid& grid, int round) {
    const auto queue = device_->make_queue(Priority::normal);
    const Box all = halo.layout().box;
    const std::array layouts{halo.layout(), Layout::dense(all.grown({3, 1, 0}, {2, 0, 0}))};
    const int count = 1 + round % 2;
    const auto value = [&](int array, Index p) {
      const Index cell{grid.wrap(0, p.x), grid.wrap(1, p.y), grid.wrap(2, p.z)};
      if (!grid.points().contains(cell)) return Real{-1};
      return static_cast<Real>(Layout::dense(grid.points()).offset(cell) * 16 + 2 * round + array);
    };

    std::vector<Buffer> memory;
    std::vector<Array> arrays;
    for (int a = 0; a < count; ++a) {
      std::vector<Real> values(layouts[a].box.volume(), -1);
      for_each(halo.box(), [&](Index p) { values[layouts[a].offset(p)] = value(a, p); });
      memory.push_back(copy_to(*device_, *queue, std::as_bytes(std::span(values))));
      arrays.push_back({memory.back().get(), layouts[a], precision_of<Real>});
    }
    count == 1 ? halo.start(reinterpret_cast<Real*>(memory[0].get())) : halo.start(arrays);
    halo.finish();
    EXPECT_EQ(std::ssize(halo.ledgers()), ranks_.count());

    for (int a = 0; a < count; ++a) {
      std::vector<Real> values(layouts[a].box.volume());
      copy_and_wait(*device_, *queue, values.data(), memory[a].get(), values.size() * sizeof(Real));
      int wrong = 0;
      for_each(layouts[a].box,
               [&](Index p) { wrong += values[layouts[a].offset(p)] != (all.contains(p) ? value(a, p) : -1); });
      EXPECT_EQ(wrong, 0) << "array " << a << " in round " << round;
    }
  }

  Ranks ranks_ = ranks_of(MPI_COMM_WORLD);
  std::shared_ptr<Device> device_ = make_cpu_device(0);
};

TEST_P(Halos, FillEveryGhostButThoseBeyondWalls) {
  for (int seed = 1; seed <= random_cases() / 2; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const HaloSettings settings = random_settings(random);
    Grid grid{.dims = static_cast<int>(settings.cells.size())};
    for (int axis = 0; axis < grid.dims; ++axis)
      grid.cells[axis] = settings.cells[axis], grid.periodic |= settings.periodic[axis] ? 1U << axis : 0;

    Halo halo(settings, ranks_);
    EXPECT_EQ(ranks_.sum(std::vector{halo.box().volume()}).front(), grid.cells.product());
    EXPECT_EQ(halo.interior().low + halo.interior().size(), halo.interior().high);
    std::int64_t covered = halo.interior().volume();
    for (const Box& slab : halo.shell()) covered += slab.volume();
    EXPECT_EQ(covered, halo.box().volume());
    for (int round = 0; round < 4; ++round)
      with_real(settings.precision, [&]<class Real>(Real /*zero*/) { exchange<Real>(halo, grid, round); });
  }
}

TEST_P(Halos, RefuseMistakes) {
  const auto refused = [](const std::string& words) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
  };
  const auto making = [&](HaloSettings settings) {
    settings.memory = GetParam();
    return [this, settings] { const Halo halo(settings, ranks_); };
  };
  EXPECT_THAT(making({.cells = {8}}), refused("two or three counts"));
  EXPECT_THAT(making({.cells = {8, 8}, .ghosts = 0}), refused("ghosts"));
  EXPECT_THAT(making({.cells = {8, 8}, .split = {5, 5}}), refused("8x8 cells cannot be cut 5x5"));
  EXPECT_THAT(making({.cells = {2, 2}, .ghosts = 3, .periodic = {true, true}}), refused("3 thick"));
  if (ranks_.are_several()) {
    EXPECT_THAT(making({.cells = {8, 8 + ranks_.own()}}), refused("the same settings"));
  }

  Halo halo({.cells = {8, 8}, .memory = GetParam()}, ranks_);
  float narrow = 0;
  double wide = 0;
  EXPECT_THAT([&] { halo.finish(); }, refused("start an exchange"));
  EXPECT_THAT([&] { halo.start(&narrow); }, refused("precision"));
  EXPECT_THAT([&] { halo.start(&wide, &wide); }, refused("at most settings.arrays"));
}

INSTANTIATE_TEST_SUITE_P(, Halos, testing::Values(Memory::host, Memory::device),
                         [](const auto& test) { return test.param == Memory::host ? "cpu" : "gpu"; });

}  // namespace
}  // namespace seam::test
