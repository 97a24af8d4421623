// Short ways for a test to plan and run a simulation.
#pragma once

#include <gmock/gmock.h>

#include "seam/simulation/simulation.hpp"

namespace seam::test {

/// Lines of TOML with dotted keys, as `--set` takes them. Later ones win.
using Settings = std::vector<std::string>;

inline Settings operator+(Settings first, const Settings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Devices cpus(int count);
/// Goes round the machine's GPUs, so that one card can be several devices.
Devices gpus(int count);
Devices with_delays(const Devices& devices, unsigned seed);

Input input_of(const Settings& settings);
Problem problem_of(const Input& input);
Plan plan_of(const Settings& settings, const Devices& devices = cpus(1));
std::unique_ptr<Simulation> simulate(const Settings& settings, const Devices& devices = cpus(1));

/// Goes on from a checkpoint of `earlier`, which stays in memory.
void take_over(Simulation& simulation, Simulation& earlier);

struct WholeField : HostArray {
  double at(Index point) const { return value_at(array, point); }
};
WholeField read_field(Simulation& simulation, const std::string& name);

/// The largest difference between a field and `expected(point)`. NaN counts as infinite.
double largest_error(const WholeField& field, const std::function<double(Index)>& expected);

/// Compares the checksums, the scalars, the traces and every value, and names the first point that differs.
testing::AssertionResult have_same_bits(Simulation& actual, Simulation& expected);

/// The message with which `attempt` is refused.
std::string refusal_of(const std::function<void()>& attempt);

enum class Hardware { cpu, gpu };

/// A test that runs on the CPU and on GPUs. SEAM_ON_EACH_HARDWARE instantiates it.
class OnHardware : public testing::TestWithParam<Hardware> {
 protected:
  void SetUp() override;
  static bool on_gpu() { return GetParam() == Hardware::gpu; }
  static Devices devices(int count) { return on_gpu() ? gpus(count) : cpus(count); }
  /// NCCL takes each GPU only once.
  static Devices devices_for(std::string_view transport, int count);
  static std::vector<std::string_view> transports();
};

inline void PrintTo(Hardware hardware, std::ostream* out) { *out << (hardware == Hardware::gpu ? "gpu" : "cpu"); }

#define SEAM_ON_EACH_HARDWARE(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(Hardware::cpu, Hardware::gpu), testing::PrintToStringParamName())

}  // namespace seam::test

namespace seam {

inline std::ostream& operator<<(std::ostream& out, Index point) {
  return out << '(' << point.x << ", " << point.y << ", " << point.z << ')';
}

}  // namespace seam
