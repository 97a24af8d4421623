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
      points.reserve(seconds.size());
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

/// The pairs of devices in a file, which are numbered as they first appear.
class PairMatrix {
 public:
  void add(const Json& from, const Json& to, Carrier carrier) {
    carriers_.emplace(std::pair{number_of(from), number_of(to)}, std::move(carrier));
  }

  /// A pair may be given one way only. What a device sends to itself is taken to travel as to its neighbour.
  std::vector<std::vector<Carrier>> rows() const {
    const auto count = static_cast<int>(names_.size());
    std::vector<std::vector<Carrier>> rows(count);
    for (int from = 0; from < count; ++from)
      for (int to = 0; to < count; ++to) {
        const int other = from == to ? (to + 1) % count : to;
        const auto found =
            carriers_.contains({from, other}) ? carriers_.find({from, other}) : carriers_.find({other, from});
        if (found == carriers_.end())
          throw std::domain_error(fmt::format("no link joins {} and {}", names_[from], names_[other]));
        rows[from].push_back(found->second);
      }
    return rows;
  }

 private:
  int number_of(const Json& device) {
    const auto number = static_cast<int>(std::ranges::find(names_, device.dump()) - names_.begin());
    if (number == std::ssize(names_)) names_.push_back(device.dump());
    return number;
  }

  std::vector<std::string> names_;
  std::map<std::pair<int, int>, Carrier> carriers_;
};

std::vector<std::vector<Carrier>> read_machine_file(const std::string& file, std::optional<TransportKind> named,
                                                    std::vector<std::string>& notes) try {
  const Json json = read_json(file);
  PairReader reader{named, json.value("basis", "") == "imported"};
  PairMatrix matrix;
  std::vector<Carrier> curves;
  for (const Json& pair : json.at("pairs"))
    pair.at("from").dump().starts_with("\"rank ") ? curves.push_back(reader.read(pair))
                                                  : matrix.add(pair["from"], pair.at("to"), reader.read(pair));
  if (reader.has_guessed)
    notes.emplace_back("some links have no measured rate, and are taken to have their nominal one");

  auto rows = matrix.rows();
  if (rows.empty() && curves.size() != 1)
    Origin{file}.refuse(fmt::format("has {} and no GPUs; import just one", counted(std::ssize(curves), "curve")));
  if (rows.size() == 1)
    notes.emplace_back("one GPU was measured, so each is taken to have a link to the host like that one's");
  if (!rows.empty() && !curves.empty())
    notes.emplace_back("the file's curves name no GPUs, and are not used; import one alone for --network");
  return rows.empty() ? std::vector<std::vector<Carrier>>{curves} : rows;
} catch (const InputError&) {
  throw;
} catch (const std::exception& error) {
  Origin{file}.refuse(fmt::format("is not the JSON of `seam links` ({})", error.what()));
}

/// By pair, with a name for the first.
std::vector<std::vector<Carrier>> read_links(const std::string& text, std::optional<TransportKind> named,
                                             const Origin& flag, std::vector<std::string>& notes) {
  const std::filesystem::path file = text;
  std::error_code ignored;
  if (file.extension() != ".json" && (!exists(file, ignored) || is_directory(file, ignored)))
    return {{read_link(text, named, flag)}};
  auto links = read_machine_file(text, named, notes);
  links.front().front().name = file.stem().string();
  return links;
}

}  // namespace

Machine::Machine(const MachineWords& words, std::optional<TransportKind> named)
    : node_(read_links(words.machine, named, {"--machine"}, notes_)),
      network_(read_links(words.network.empty() ? "ib-hdr" : words.network,
                          named && is_matched(*named) ? named : std::nullopt, {"--network"}, notes_)
                   .front()
                   .front()),
      node_gpus_(words.node_gpus == 0 && node_.size() > 1 ? static_cast<int>(node_.size()) : words.node_gpus) {
  if (!is_matched(network_.transport)) network_.transport = TransportKind::nccl;
  if (node_.size() > 1 && node_gpus_ > std::ssize(node_))
    Origin{"--node"}.refuse(fmt::format("{} has only {}", words.machine, counted(std::ssize(node_), "GPU")));
  if (!words.network.empty() && node_gpus_ == 0) Origin{"--network"}.refuse("give --node too, for the GPUs in a node");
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
