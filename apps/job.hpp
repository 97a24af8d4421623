// What the commands that take an input start from: the input with the flags applied, checked and planned.
#pragma once

#include <filesystem>

#include "seam/apps/request.hpp"
#include "seam/simulation/devices.hpp"
#include "seam/simulation/memory.hpp"

namespace seam {

struct Output {
  std::filesystem::path directory;
  std::int64_t every = 0;   // 0 for the last step only
  std::vector<int> fields;  // none for no snapshots
  std::int64_t scalars_every = 0;
  bool has_time_series = false;
  std::int64_t checkpoint_every = 0;  // 0 for never, as for the next
  double checkpoint_seconds = 1800;
  bool asks_for_checkpoints = false;  // and does not only leave them to the default

  /// Or at least their time series.
  bool has_snapshots() const { return !fields.empty() || has_time_series; }
};

struct Job {
  Request request;
  Input input;
  Options options;
  DeviceChoice choice;
  Plan plan;
  Output output;
  MemoryUse memory;

  void refuse_if_too_large() const { seam::refuse_if_too_large(plan, memory, input["grid"]["cells"].origin()); }
};

/// More than any GPU has, for a machine that is only planned for.
constexpr std::size_t most_gpu_bytes = std::size_t{1} << 39;

/// With `--machine`, the plan is for that machine, and cannot be run.
Job prepare_job(const Request& request, const Input& input);
Output read_output(const Input& input, const Problem& problem);
void refuse_without_steps(const Input& input, const Problem& problem);

/// "heat, 256x256 cells, f64"
std::string describe(const Problem& problem);
/// "2 x NVIDIA H100"
std::string device_names(const Devices& devices);
std::string devices_on_hosts(const Devices& devices);

void print_devices(const Devices& devices, const std::string& why_cpu);
void print_problem(const Problem& problem, const Devices& devices, const std::string& why_cpu);
/// The few lines that say what will run where.
void print_summary(const Job& job);
void print_notes(std::span<const std::string> notes);

/// Adds the input and the schedule to `result`.
void write_json(const Job& job, const Plan& plan, const nlohmann::ordered_json& result);

std::vector<DeviceInfo> infos_of(const Devices& devices);

}  // namespace seam
