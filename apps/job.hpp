// What every command starts from: the input with the flags applied, checked and planned.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>

#include "seam/simulation/memory.hpp"

namespace seam {

/// The command line. An empty text is a flag that was not given.
struct Request {
  std::string input, output, json;
  std::vector<std::string> assignments;
  std::map<std::string, std::string> run_keys;
  bool overwrite = false;
  std::chrono::steady_clock::time_point made = std::chrono::steady_clock::now();
};

struct Output {
  std::filesystem::path directory;
  std::int64_t every = 0;   // 0 for the last step only
  std::vector<int> fields;  // none for no snapshots
};

struct Job {
  Request request;
  Input input;
  Plan plan;
  Output output;
  MemoryUse memory;
  std::string why_cpu;

  void refuse_if_too_large() const { seam::refuse_if_too_large(plan, memory, input["grid"]["cells"].origin()); }
};

Job prepare_job(const Request& request, std::span<const Solver> solvers);

/// The few lines that say what will run where.
void print_summary(const Job& job);

/// If `--json` was given, writes `result` with the keys that every command's has.
void write_json(const Job& job, const nlohmann::ordered_json& result);

/// Its first `dims` entries, for JSON.
std::vector<int> as_list(Index index, int dims);

}  // namespace seam
