#include "seam/apps/request.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "seam/device/host.hpp"
#include "seam/io/files.hpp"

namespace seam {
namespace {

/// Before the run, so that its result is not lost to a typing mistake.
void check_json_path(const Request& request) {
  namespace fs = std::filesystem;
  const fs::path file = fs::weakly_canonical(fs::absolute(request.json));
  const Origin origin{"--json " + request.json};
  if (fs::is_directory(file)) origin.refuse("is a folder; name a file");
  std::vector<std::string> inputs = request.imports;
  inputs.push_back(request.input);
  for (const std::string& input : inputs)
    if (std::error_code missing; fs::equivalent(file, input, missing)) origin.refuse("is the input; name another file");
  fs::path nearest = file;
  while (!fs::exists(nearest)) nearest = nearest.parent_path();
  if ((nearest != file && !fs::is_directory(nearest)) || access(nearest.c_str(), W_OK) != 0)
    origin.refuse(fmt::format("cannot write to {}; name another file", nearest.string()));
}

}  // namespace

Input read_input(const Request& request) {
  Input input = request.input.empty() ? Input::parse("", "seam") : Input::read(request.input);
  for (const std::string& assignment : request.assignments) input.set(assignment);
  // Either flag replaces both keys of the file, so that they cannot disagree.
  if (!request.run_keys.at("parts").empty() || !request.run_keys.at("split").empty())
    for (const std::string key : {"parts", "split"})
      if (input["run"][key]) input.set("run." + key + "=auto");
  for (const auto& [key, value] : request.run_keys)
    if (!value.empty()) input.set(fmt::format("run.{}={}", key, value), "--" + key);
  if (!request.output.empty()) input.set_text("output.directory", request.output, "--output");
  if (!request.json.empty() && request.ranks.is_first()) check_json_path(request);
  const std::vector<std::string> texts = request.ranks.gather_text(input.as_toml());
  if (texts[request.ranks.own()] != texts.front())
    Origin{input.name()}.refuse("differs from the input of rank 0; give all ranks the same file and flags");
  return input;
}

void write_json(const Request& request, const std::vector<DeviceInfo>& devices, const nlohmann::ordered_json& result) {
  if (request.json.empty() || !request.ranks.is_first()) return;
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
  try {
    std::filesystem::create_directories(std::filesystem::absolute(request.json).parent_path());
    write_text(request.json, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", request.json, error.code().message()));
  }
}

}  // namespace seam
