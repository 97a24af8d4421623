#include "support/harness.hpp"

#include <bit>
#include <cmath>

#include "solvers/solvers.hpp"
#include "support/test_device.hpp"

namespace seam::test {
namespace {

const GpuSearch& machine() {
  static const GpuSearch search = find_gpus();
  return search;
}

}  // namespace

Devices cpus(int count) {
  Devices devices;
  for (int i = 0; i < count; ++i) devices.push_back(make_cpu_device(i));
  return devices;
}

Devices gpus(int count) {
  Devices devices;
  for (int i = 0; i < count; ++i) devices.push_back(machine().gpus[i % machine().gpus.size()]);
  return devices;
}

Devices with_delays(const Devices& devices, unsigned seed) {
  Devices delayed;
  for (const auto& device : devices) {
    auto wrapper = std::make_shared<TestDevice>(device);
    wrapper->jitter_seed = 1 + 1000 * seed + 100 * delayed.size();
    delayed.push_back(wrapper);
  }
  return delayed;
}

Input input_of(const Settings& settings) {
  Input input = Input::parse("", "test");
  for (const std::string& setting : settings) input.set(setting);
  return input;
}

Problem problem_of(const Input& input) { return read_problem(input, all_solvers()); }

Plan plan_of(const Settings& settings, const Devices& devices) {
  const Input input = input_of(settings);
  const Options options = read_options(input["run"]);
  Problem problem = problem_of(input);
  input.refuse_unknown_keys();
  return make_plan(std::move(problem), options, devices);
}

std::unique_ptr<Simulation> simulate(const Settings& settings, const Devices& devices) {
  auto simulation = std::make_unique<Simulation>(plan_of(settings, devices));
  simulation->advance(simulation->plan().problem.steps);
  return simulation;
}

void take_over(Simulation& simulation, Simulation& earlier) {
  Checkpoint checkpoint = earlier.checkpoint();
  for (int field = 0; field < std::ssize(earlier.plan().written); ++field)
    if (earlier.plan().written[field])
      for (const HostField& room : earlier.room_for_layers(field))
        earlier.read(checkpoint.state.fields.emplace_back(room));
  simulation.restore(checkpoint);
}

WholeField read_field(Simulation& simulation, const std::string& name) {
  HostField field = simulation.room_for(simulation.plan().problem.field_named(name));
  simulation.read(field);
  return {std::move(field.own.front())};
}

double largest_error(const WholeField& field, const std::function<double(Index)>& expected) {
  double largest = 0;
  for_each(field.array.layout.box, [&](Index point) {
    const double error = std::abs(field.at(point) - expected(point));
    largest = std::max(largest, std::isnan(error) ? HUGE_VAL : error);
  });
  return largest;
}

testing::AssertionResult have_same_bits(Simulation& actual, Simulation& expected) {
  for (const FieldSetting& field : expected.plan().problem.fields) {
    const WholeField got = read_field(actual, field.name);
    const WholeField wanted = read_field(expected, field.name);
    std::optional<Index> first;
    for_each(wanted.array.layout.box, [&](Index point) {
      const bool is_same =
          std::bit_cast<std::uint64_t>(got.at(point)) == std::bit_cast<std::uint64_t>(wanted.at(point));
      if (!first && !(is_same && std::isfinite(got.at(point)))) first = point;
    });
    if (first)
      return testing::AssertionFailure() << field.name << " at " << *first << " is " << got.at(*first)
                                         << ", and should be " << wanted.at(*first);
  }
  if (actual.step() != expected.step() || actual.time() != expected.time())
    return testing::AssertionFailure() << "times differ";
  if (actual.shown_scalars() != expected.shown_scalars()) return testing::AssertionFailure() << "scalars differ";
  if (actual.time_series().traces != expected.time_series().traces)
    return testing::AssertionFailure() << "traces differ";
  if (actual.digest().checksum != expected.digest().checksum) return testing::AssertionFailure() << "checksums differ";
  return testing::AssertionSuccess();
}

std::string refusal_of(const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

void OnHardware::SetUp() {
  if (on_gpu() && machine().gpus.empty()) GTEST_SKIP() << "needs a GPU: " << machine().why_none;
}

Devices OnHardware::devices_for(std::string_view transport, int count) {
  return devices(transport == "nccl" ? std::min<int>(count, static_cast<int>(machine().gpus.size())) : count);
}

std::vector<std::string_view> OnHardware::transports() {
  std::vector<std::string_view> names{"auto", "direct", "copy", "staged"};
  // NCCL sees through stand_ins/many_contexts.cpp.
  if (on_gpu() && has_nccl() && std::getenv("SEAM_TEST_CONTEXTS") == nullptr) names.emplace_back("nccl");
  return names;
}

}  // namespace seam::test
