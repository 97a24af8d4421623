// Grids that pass CUDA's launch limits and 32-bit indices. They take a real GPU.
#include <fmt/ranges.h>
#include <hdf5.h>

#include "support/harness.hpp"

namespace seam::test {
namespace {

class Huge : public testing::Test {
 protected:
  void SetUp() override {
    const GpuSearch search = find_gpus();
    if (search.gpus.empty()) GTEST_SKIP() << "needs a GPU: " << search.why_none;
    if (search.gpus.front()->free_bytes() < 20e9) GTEST_SKIP() << "needs a GPU with 20 GB free";
  }

  /// With a spacing of 1.
  static Settings heat_on(const std::vector<int>& cells) {
    return {"solver=heat", "heat.diffusivity=1", "time.steps=5", "boundary.all={value=1}",
            fmt::format("grid={{cells=[{0}], size=[{0}]}}", fmt::join(cells, ","))};
  }
};

TEST_F(Huge, LongThinGridsRun) {
  constexpr int length = 1'700'000;
  for (const auto& cells :
       std::vector<std::vector<int>>{{length, 2, 1}, {2, length, 1}, {1, 2, length}, {length, 2}, {2, length}}) {
    const Settings problem = heat_on(cells) + Settings{"initial.temperature=sin(x + y + z)"};
    const auto expected = simulate(problem);
    for (const char* executor : {"run.executor=plain", "run.executor=fused"})
      EXPECT_TRUE(have_same_bits(*simulate(problem + Settings{executor}, gpus(1)), *expected)) << executor;
  }
}

TEST_F(Huge, AFailedLaunchIsAnError) {
  const Plan plan = plan_of(heat_on({8, 8, 8}), gpus(1));
  Launch launch;
  launch.frame.box.high = {1 << 30, 1 << 20, 8};
  EXPECT_THAT([&] { plan.chains[0].chain->plain[0].launch(launch, nullptr); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("CUDA failed while launching")));
}

float last_value_in(const std::filesystem::path& file, Index cells) {
  const std::array<hsize_t, 3> last{hsize_t(cells.z - 1), hsize_t(cells.y - 1), hsize_t(cells.x - 1)};
  const hid_t root = H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t dataset = H5Dopen2(root, "temperature", H5P_DEFAULT);
  const hid_t space = H5Dget_space(dataset);
  const hid_t scalar = H5Screate(H5S_SCALAR);
  float value = NAN;
  H5Sselect_elements(space, H5S_SELECT_SET, 1, last.data());
  H5Dread(dataset, H5T_NATIVE_FLOAT, scalar, space, H5P_DEFAULT, &value);
  for (const hid_t id : {scalar, space, dataset, root}) H5Idec_ref(id);
  return value;
}

// In five steps, the last corner of a huge grid cannot tell that it is not the corner of a small one.
TEST_F(Huge, APartOfOverTwoBillionCellsIsRightAtItsEndAlsoInItsFile) {
  constexpr Index cells{1300, 1290, 1290};
  constexpr Index few{16, 16, 16};
  static_assert(cells.product() > std::int64_t{1} << 31);
  const auto problem = [](Index size) {
    return heat_on({size.x, size.y, size.z}) +
           Settings{"precision=f32", fmt::format("initial.temperature=y + z - {}", size.y + size.z)};
  };
  const WholeField expected = read_field(*simulate(problem(few)), "temperature");
  for (const std::string executor : {"plain", "fused"}) {
    const auto run = simulate(problem(cells) + Settings{"run.executor=" + executor}, gpus(1));
    Snapshot snapshot{run->plan().problem.grid, "", {}};
    run->read(snapshot.fields.emplace_back(run->room_for(0)));
    const Array& field = snapshot.fields[0].own[0].array;
    for_each(Box{{-8, -8, -8}, {}},
             [&](Index back) { ASSERT_EQ(value_at(field, cells + back), expected.at(few + back)) << back; });
    if (executor == "plain") continue;

    const std::filesystem::path file = testing::TempDir() + "seam_huge.h5";
    write_hdf5(snapshot, file);
    EXPECT_GT(std::filesystem::file_size(file), std::uintmax_t{1} << 32);
    EXPECT_EQ(last_value_in(file, cells), expected.at(few - Index{1, 1, 1}));
    std::filesystem::remove(file);
  }
}

}  // namespace
}  // namespace seam::test
