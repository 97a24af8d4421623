#include "seam/apps/request.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "seam/device/host.hpp"
#include "seam/io/files.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

/// A link, a pipe or a device must stay what it is.
bool is_replaced_whole(const fs::path& file) {
  const fs::file_status status = fs::symlink_status(file);
  return !fs::exists(status) || fs::is_regular_file(status);
}

void check_result_path(const Request& request, const std::string& flag, const std::string& file) {
  if (file.empty() || !request.ranks.is_first()) return;
  const Origin origin{flag + " " + file};
  if (is_an_input(request, file)) origin.refuse("is the input; name another file");
  check_writable(file, origin);
}

}  // namespace

bool is_an_input(const Request& request, const fs::path& file) {
  std::vector<std::string> inputs = request.imports;
  inputs.insert(inputs.end(), request.machines.begin(), request.machines.end());
  inputs.push_back(request.input);
  std::error_code missing;
  return std::ranges::any_of(inputs, [&](const std::string& input) { return fs::equivalent(file, input, missing); });
}

void check_writable(const fs::path& file, const Origin& origin) {
  const fs::path whole = fs::weakly_canonical(fs::absolute(file));
  if (fs::is_directory(whole)) origin.refuse("is a folder; name a file");
  fs::path nearest = whole;
  while (!fs::exists(nearest)) nearest = nearest.parent_path();
  if (nearest == whole && is_replaced_whole(file) && access(whole.c_str(), W_OK) == 0) nearest = whole.parent_path();
  if ((nearest != whole && !fs::is_directory(nearest)) || access(nearest.c_str(), W_OK) != 0)
    origin.refuse(fmt::format("cannot write to {}; name another place", nearest.string()));
}

void check_json_path(const Request& request) { check_result_path(request, "--json", request.json); }

void forget_split(Input& input) {
  for (const std::string key : {"parts", "split"})
    if (input["run"][key]) input.set("run." + key + "=auto");
}

Input read_input(const Request& request) {
  return with_flags(request, request.input.empty() ? Input() : Input::read(request.input));
}

Input with_flags(const Request& request, Input input) {
  for (const std::string& assignment : request.assignments) input.set(assignment);
  // Either flag replaces both keys of the file, so that they cannot disagree.
  if (!request.run_keys.at("parts").empty() || !request.run_keys.at("split").empty()) forget_split(input);
  for (const auto& [key, value] : request.run_keys)
    if (!value.empty()) input.set(fmt::format("run.{}={}", key, value), "--" + key);
  if (!request.output.empty()) input.set_text("output.directory", request.output, "--output");
  check_json_path(request);
  check_result_path(request, "--trace", request.trace);
  if (!request.trace.empty() && !request.json.empty() &&
      fs::weakly_canonical(fs::absolute(request.trace)) == fs::weakly_canonical(fs::absolute(request.json)))
    Origin{"--trace " + request.trace}.refuse("is also given to --json; name two files");
  refuse_unless_alike(input, request.ranks);
  return input;
}

void write_result(const std::string& file, std::string_view text) {
  try {
    fs::create_directories(fs::absolute(file).parent_path());
    const auto write = [&](const fs::path& path) { write_text(path, text); };
    is_replaced_whole(file) ? publish(file, write) : write(file);
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", file, error.code().message()));
  }
}

std::string json_text(const std::vector<DeviceInfo>& devices, const nlohmann::ordered_json& result) {
  auto cards = nlohmann::ordered_json::array();
  for (const DeviceInfo& info : devices) {
    const nlohmann::ordered_json card{{"device", info.label},
                                      {"name", info.model},
                                      {"host", info.host},
                                      {"pci_address", info.pci_address},
                                      {"uuid", info.uuid}};
    if (info.is_gpu() && std::find(cards.begin(), cards.end(), card) == cards.end()) cards.push_back(card);
  }
  nlohmann::ordered_json json{{"version", SEAM_VERSION}, {"machine", {{"host", host_name()}, {"cards", cards}}}};
  json.update(result);
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

void write_json(const Request& request, const std::vector<DeviceInfo>& devices, const nlohmann::ordered_json& result) {
  if (!request.json.empty() && request.ranks.is_first()) write_result(request.json, json_text(devices, result));
}

}  // namespace seam
