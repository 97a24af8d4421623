// The command line, and what every command does with it.
#pragma once

#include <chrono>
#include <map>
#include <nlohmann/json_fwd.hpp>

#include "seam/device/ranks.hpp"
#include "seam/simulation/problem.hpp"

namespace seam {

/// An empty text is a flag that was not given.
struct Request {
  std::string input, output, json;
  std::vector<std::string> assignments, imports;
  std::map<std::string, std::string> run_keys;
  bool overwrite = false;
  std::span<const Solver> solvers;
  Ranks ranks;
  std::chrono::steady_clock::time_point made = std::chrono::steady_clock::now();
};

/// The input file, if any, with the flags applied. Also checks that the JSON can be written.
Input read_input(const Request& request);

/// If `--json` was given, writes `result` with the keys that every command's has.
void write_json(const Request& request, const std::vector<DeviceInfo>& devices, const nlohmann::ordered_json& result);

}  // namespace seam
