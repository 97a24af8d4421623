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

Job prepare_job(const Request& request, const Input& input);

void print_problem(const Problem& problem, const Devices& devices, const std::string& why_cpu);
/// The few lines that say what will run where.
void print_summary(const Job& job);
void print_notes(std::span<const std::string> notes);

/// Adds the input and the schedule to `result`.
void write_json(const Job& job, const Plan& plan, const nlohmann::ordered_json& result);

std::vector<DeviceInfo> infos_of(const Devices& devices);

/// Its first `dims` entries, for JSON.
std::vector<int> as_list(Index index, int dims);

}  // namespace seam
