#include "seam/study/machine.hpp"

#include <nlohmann/json.hpp>

#include "seam/simulation/fit.hpp"
#include "seam/simulation/words.hpp"
#include "seam/study/study_json.hpp"

namespace seam {
namespace {

using Json = nlohmann::ordered_json;

/// Reads the pairs of a machine file.
struct PairReader {
  std::optional<TransportKind> named;
  bool is_imported;
  bool has_guessed = false;

  Carrier read(const Json& pair) {
    const std::string kind = pair.value("kind", "unknown");
    const TransportKind transport = transport_for(pair);
    if (const auto speed = speed_of(pair, transport)) return {kind, transport, *speed};
    has_guessed = true;
    return nominal_carrier(kind, rate_at(pair, "nominal_gbps").value_or(kind == "nvlink" ? 100 : 12), transport);
  }

 private:
  static std::optional<double> rate_at(const Json& json, const char* key) {
    const Json value = json.value(key, Json());
    if (!value.is_null() && !(value > 0)) throw std::domain_error(fmt::format("{} is {}", key, value.dump()));
    return value.is_null() ? std::nullopt : std::optional<double>(value);
  }

  /// As a run would choose it.
  TransportKind transport_for(const Json& pair) const {
    const auto* chosen = std::ranges::find(transport_names, pair.value("transport", "auto"));
    const TransportKind best = chosen != transport_names.end()
                                   ? static_cast<TransportKind>(chosen - transport_names.begin())
                               : pair.value("kind", "") == "network" ? TransportKind::nccl
                                                                     : TransportKind::direct;
    const std::string verdict = pair.value("verdict", "");
    const bool lacks_peer = verdict == "no-peer" || verdict == "corrupt" || verdict == "hung";
    if (lacks_peer && needs_peer_access(named.value_or(best))) return TransportKind::staged;
    // What one GPU sends to itself crosses a link only if it is staged.
    return named.value_or(pair.at("from") == pair.at("to") ? TransportKind::staged : best);
  }

  std::optional<LinkSpeed> speed_of(const Json& pair, TransportKind transport) const {
    const double latency = nominal_carrier(pair.value("kind", ""), 1, transport).speed.latency();
    // Other tools overlap the two crossings of a staged copy, and Seam makes one after the other.
    const auto curve_of = [&](TransportKind kind) -> std::optional<LinkSpeed> {
      std::map<double, double> seconds;
      for (const Json& measured : pair.value("measurements", Json::array()))
        if (measured.at("transport") == name_of(kind) && measured.at("load") == "one_way")
          seconds[rate_at(measured, "bytes").value()] = 1e-6 * rate_at(measured, "microseconds").value();
      if (seconds.empty()) return std::nullopt;
      if (is_imported && kind == TransportKind::staged) seconds.rbegin()->second *= 2;
      std::vector<LinkSpeed::Point> points;
      for (const auto& [bytes, time] : seconds) points.push_back({bytes, time});
      return LinkSpeed(points, latency);
    };
    if (auto own = curve_of(transport)) return own;
    if (auto alike = curve_of(passes_host(transport) ? TransportKind::staged : TransportKind::copy)) return alike;
    if (const auto gbps = rate_at(pair, passes_host(transport) ? "staged_gbps" : "peer_gbps"))
      return LinkSpeed(1e9 * *gbps / (passes_host(transport) ? 2 : 1), latency);
    return std::nullopt;
  }
};

/// Numbers devices as they first appear.
int number_of(std::vector<std::string>& names, const std::string& name) {
  const auto number = static_cast<int>(std::ranges::find(names, name) - names.begin());
  if (number == std::ssize(names)) names.push_back(name);
  return number;
}

}  // namespace

Machine::Machine(const MachineWords& words, std::optional<TransportKind> named)
    : network_(read_link(words.network.empty() ? "ib-hdr" : words.network,
                         named && is_matched(*named) ? named : std::nullopt, {"--network"})) {
  const Origin origin{"--machine"};
  const std::filesystem::path file = words.machine;
  std::error_code ignored;
  const bool looks_like_file = file.extension() == ".json" || (exists(file, ignored) && !is_directory(file, ignored));
  if (looks_like_file) {
    read_file(words.machine, named);
    label_ = file.stem().string();
  } else {
    node_ = {{read_link(words.machine, named, origin)}};
    label_ = node_.front().front().name;
  }
  if (words.node_gpus > node_gpus_ && node_.size() > 1)
    Origin{"--node"}.refuse(fmt::format("{} has only {}", words.machine, counted(node_gpus_, "GPU")));
  if (words.node_gpus > 0) node_gpus_ = words.node_gpus;
  if (!words.network.empty() && node_gpus_ == 0) Origin{"--network"}.refuse("give --node too, for the GPUs in a node");
}

void Machine::read_file(const std::string& file, std::optional<TransportKind> named) try {
  const Json json = read_json(file);
  PairReader reader{named, json.value("basis", "") == "imported"};
  std::vector<std::string> gpus;
  std::map<std::pair<int, int>, Carrier> carriers;
  std::vector<Carrier> libraries;
  for (const Json& pair : json.at("pairs")) {
    const std::string from = pair.at("from").is_string() ? pair["from"].get<std::string>() : pair["from"].dump();
    const std::string to = pair.at("to").is_string() ? pair["to"].get<std::string>() : pair["to"].dump();
    if (from.starts_with("rank "))
      libraries.push_back(reader.read(pair));
    else
      carriers.emplace(std::pair{number_of(gpus, from), number_of(gpus, to)}, reader.read(pair));
  }
  if (reader.has_guessed)
    notes_.emplace_back("some links have no measured rate, and are taken to have their nominal one");
  if (carriers.empty() && libraries.size() != 1)
    Origin{file}.refuse(fmt::format("has {} and no GPUs; import just one", counted(std::ssize(libraries), "curve")));
  if (carriers.empty()) return void(node_ = {libraries});
  if (gpus.size() == 1)
    notes_.emplace_back("one GPU was measured, so each is taken to have a link to the host like that one's");

  node_gpus_ = gpus.size() > 1 ? static_cast<int>(gpus.size()) : 0;
  node_.resize(gpus.size());
  for (int from = 0; from < std::ssize(gpus); ++from)
    for (int to = 0; to < std::ssize(gpus); ++to) {
      const int other = from == to ? (to + 1) % static_cast<int>(gpus.size()) : to;
      const auto found = carriers.contains({from, other}) ? carriers.find({from, other}) : carriers.find({other, from});
      if (found == carriers.end())
        Origin{file}.refuse(fmt::format("has no link between {} and {}", gpus[from], gpus[other]));
      node_[from].push_back(found->second);
    }
} catch (const InputError&) {
  throw;
} catch (const std::exception& error) {
  Origin{file}.refuse(fmt::format("is not the JSON of `seam links` ({})", error.what()));
}

std::vector<std::string> Machine::notes(int gpus) const {
  std::vector<std::string> notes = notes_;
  if (node_gpus_ > 0 && gpus > node_gpus_)
    notes.push_back(fmt::format("nodes of {} are joined by {}, with a port for each GPU", counted(node_gpus_, "GPU"),
                                network_.name));
  return notes;
}

const Carrier& Machine::between(int from, int to) const {
  if (node_gpus_ > 0 && from / node_gpus_ != to / node_gpus_) return network_;
  return node_.size() == 1 ? node_.front().front() : node_[from % node_gpus_][to % node_gpus_];
}

Plan Machine::plan(const Problem& problem, Options options, const std::shared_ptr<Device>& like, int gpus) const {
  const bool is_placed = node_.size() > 1 && gpus <= node_gpus_;
  Devices devices(is_placed ? node_gpus_ : gpus);
  for (int number = 0; number < std::ssize(devices); ++number) {
    DeviceInfo info = like->info();
    info.number = number, info.uuid = info.label = fmt::format("gpu {}", number);
    devices[number] = make_supposed_device(info, like);
  }
  options.is_supposed = true;
  options.link.reset();
  options.carrier = [machine = std::make_shared<Machine>(*this)](const DeviceInfo& from, const DeviceInfo& to) {
    return machine->between(from.number, to.number);
  };
  if (!options.parts) options.parts = {gpus, {"--gpus"}};
  Plan plan = make_plan(problem, options, {devices.begin(), devices.begin() + gpus});
  if (is_placed && gpus > 1) plan = placed(plan, options, devices, std::vector<double>(devices.size()));

  for (Link& link : plan.links)
    if (link.from != link.to)
      link.transport = options.carrier(plan.devices[link.from]->info(), plan.devices[link.to]->info())
                           .transport_for(options.transport, plan.overlap);
  return plan;
}

}  // namespace seam
