// The command line, and what every command does with it.
#pragma once

#include <chrono>
#include <map>
#include <nlohmann/json_fwd.hpp>

#include "seam/apps/program.hpp"
#include "seam/device/ranks.hpp"
#include "seam/study/study.hpp"

namespace seam {

/// Only a run writes fields, and a plan need not scan them either.
enum class Purpose { running, timing, planning };

/// An empty text is a flag that was not given.
struct Request {
  std::string input, output, json, trace;
  std::vector<std::string> assignments, imports;
  std::map<std::string, std::string> run_keys;
  bool overwrite = false, resume = false;
  Purpose purpose = Purpose::running;

  std::string counts;  // of parts or GPUs, in a study
  std::map<std::string, std::vector<std::string>> varied_keys;
  bool is_weak = false;
  Effort effort;
  std::vector<std::string> machines;
  std::string network;
  int node_gpus = 0;
  std::optional<double> step_seconds;

  std::span<const Solver> solvers;
  NamedInputs cases;
  Ranks ranks;
  std::chrono::steady_clock::time_point made = std::chrono::steady_clock::now();
};

/// The input file, if any, with the flags applied. Also checks that the JSON can be written.
Input read_input(const Request& request);
/// Likewise, for an input that is no file.
Input with_flags(const Request& request, Input input);

/// Leaves the parts and the split to the command.
void forget_split(Input& input);

bool is_an_input(const Request& request, const std::filesystem::path& file);
/// These come before the work, so that its result is not lost to a typing mistake.
void check_writable(const std::filesystem::path& file, const Origin& origin);
void check_json_path(const Request& request);

/// Makes its folder, and names the file in a failure.
void write_result(const std::string& file, std::string_view text);
/// `result`, with the keys that every command's has.
std::string json_text(const std::vector<DeviceInfo>& devices, const nlohmann::ordered_json& result);
/// Writes that, if `--json` was given.
void write_json(const Request& request, const std::vector<DeviceInfo>& devices, const nlohmann::ordered_json& result);

}  // namespace seam
