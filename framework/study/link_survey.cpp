#include "seam/study/link_survey.hpp"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "seam/device/device_json.hpp"
#include "seam/device/watchdog.hpp"
#include "seam/study/child.hpp"
#include "seam/topology/wiring.hpp"

namespace seam {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reading, is_refused, is_corrupt, seconds, bytes_per_second, bytes)

namespace {

using Pair = std::pair<int, int>;

struct Experiment {
  TransportKind transport;
  Load load;
  std::vector<Pair> pairs;
};

/// One way first, so that a hang is pinned on one pair before that pair is used together with others.
std::deque<Experiment> list_experiments(const std::vector<TransportKind>& transports, int count) {
  std::deque<Experiment> all;
  const auto add = [&](Load load, const std::vector<Pair>& pairs) {
    for (const TransportKind transport : transports) all.push_back({transport, load, pairs});
  };
  for (int from = 0; from < count; ++from)
    for (int shift = 1; shift < count; ++shift) add(Load::one_way, {{from, (from + shift) % count}});
  for (int a = 0; a < count; ++a)
    for (int b = a + 1; b < count; ++b) add(Load::both_ways, {{a, b}, {b, a}});
  for (int shift = 1; shift < count; ++shift) {
    std::vector<Pair> ring(count);
    for (int from = 0; from < count; ++from) ring[from] = {from, (from + shift) % count};
    add(Load::all_at_once, ring);
  }
  return all;
}

class Surveyor {
 public:
  Surveyor(std::function<Devices()> find_devices, Ranks ranks)
      : find_devices_(std::move(find_devices)), ranks_(std::move(ranks)) {}

  LinkSurvey survey() {
    if (attempt([&](const LineSink& say) { say(describe().dump()); },
                [&](const std::string& line) { take_description(nlohmann::json::parse(line)); }) != Ending::done)
      throw std::runtime_error("the devices could not be opened; see whether nvidia-smi answers");
    while (!experiments_.empty()) go_on();

    LinkSurvey survey{devices_, {}};
    for (auto& [pair, found] : pairs_)
      if (survey.pairs.empty() || found.from != found.to) survey.pairs.push_back(std::move(found));
    return survey;
  }

 private:
  Ending attempt(const std::function<void(const LineSink&)>& work, const LineSink& take) const {
    return ranks_.are_several() ? (work(take), Ending::done) : run_in_child(work, take, timeout());
  }

  Devices paired_devices() const {
    Devices devices = find_devices_();
    if (devices.size() == 1) devices.push_back(devices.front());
    return devices;
  }

  nlohmann::json describe() const {
    const Devices devices = paired_devices();
    const Wiring wiring(devices);
    nlohmann::json json{{"transports", transports_among(devices)}};
    for (const auto& from : devices) {
      json["devices"].push_back(from->info());
      for (const auto& to : devices) json["kinds"].push_back(wiring.between(from->info(), to->info()).kind);
    }
    return json;
  }

  void take_description(const nlohmann::json& json) {
    devices_ = json["devices"].get<std::vector<DeviceInfo>>();
    const auto count = static_cast<int>(devices_.size());
    for (int from = 0; from < count; ++from)
      for (int to = 0; to < count; ++to)
        if (from != to)
          pairs_[{from, to}] = {devices_[from].label, devices_[to].label, json["kinds"][from * count + to]};
    experiments_ = list_experiments(json["transports"], count);
    for (Experiment& experiment : experiments_)
      std::erase_if(experiment.pairs,
                    [&](Pair pair) { return pairs_[pair].kind == "network" && !is_matched(experiment.transport); });
  }

  /// Says an empty line once the devices answer, and then one for each experiment.
  void measure(const LineSink& say) const {
    Fabric fabric(paired_devices());
    for (const int device : fabric.local()) fabric.device(device).kernels();
    say("");
    for (const Experiment& experiment : std::deque(experiments_)) {
      std::vector<Trial> trials;
      for (const auto& [from, to] : experiment.pairs) trials.push_back({from, to, experiment.transport});
      nlohmann::json by_size = nlohmann::json::array();
      for (const std::size_t bytes : message_sizes) by_size.push_back(probe(fabric, trials, bytes));
      say(by_size.dump());
    }
  }

  void take_readings(const nlohmann::json& by_size) {
    const Experiment& experiment = experiments_.front();
    for (const nlohmann::json& readings : by_size)
      for (std::size_t i = 0; i < experiment.pairs.size(); ++i)
        pairs_[experiment.pairs[i]].readings[{experiment.transport, experiment.load}].push_back(readings[i]);
    experiments_.pop_front();
  }

  /// Measures up to the end, or up to an experiment that does not end.
  void go_on() {
    Ending ending = Ending::died;
    bool has_started = false;
    std::string mishap = "the process died";
    try {
      ending = attempt([&](const LineSink& say) { measure(say); },
                       [&](const std::string& line) {
                         if (std::exchange(has_started, true)) take_readings(nlohmann::json::parse(line));
                       });
    } catch (const std::exception& error) {
      if (ranks_.are_several()) throw;
      mishap = error.what();
    }
    if (experiments_.empty()) return;
    if (!has_started) return give_up_all();
    if (ending == Ending::hung) mishap = fmt::format("nothing arrived in {:g} s", timeout());
    give_up(Experiment(experiments_.front()), ending == Ending::hung, mishap);
  }

  /// A hung transfer can take the driver with it, which says nothing of the other pairs.
  void give_up_all() {
    std::set<Pair> unmeasured;
    for (const Experiment& left : std::exchange(experiments_, {}))
      unmeasured.insert(left.pairs.begin(), left.pairs.end());
    for (const Pair& pair : unmeasured)
      pairs_[pair].mishaps.emplace_back("not all was measured: the devices stopped answering");
  }

  /// What hangs one transport over the peer link would hang the others too.
  void give_up(const Experiment& failed, bool has_hung, const std::string& mishap) {
    experiments_.pop_front();
    for (const Pair& pair : failed.pairs) {
      PairSurvey& found = pairs_[pair];
      found.has_hung = found.has_hung || has_hung;
      found.mishaps.push_back(fmt::format("{}, {}: {}", name_of(failed.transport),
                                          load_names[static_cast<std::size_t>(failed.load)], mishap));
      for (Experiment& later : experiments_)
        if (later.transport == failed.transport ||
            (has_hung && !passes_host(failed.transport) && !passes_host(later.transport)))
          std::erase(later.pairs, pair);
    }
  }

  std::function<Devices()> find_devices_;
  Ranks ranks_;
  std::vector<DeviceInfo> devices_;
  std::map<Pair, PairSurvey> pairs_;
  std::deque<Experiment> experiments_;
};

}  // namespace

Readings PairSurvey::under(Load load) const {
  Readings largest;
  for (const auto& [setting, by_size] : readings)
    if (setting.second == load) largest[setting.first] = by_size.back();
  // Corruption counts whenever it was seen.
  for (const auto& [setting, by_size] : readings)
    if (std::ranges::any_of(by_size, &Reading::is_corrupt)) largest[setting.first].is_corrupt = true;
  return largest;
}

PeerEvidence PairSurvey::evidence() const {
  const Readings largest = under(Load::one_way);
  PeerEvidence evidence = peer_evidence(largest);
  evidence.has_hung = has_hung;
  if (kind != "network" && largest.size() == 1 && is_matched(largest.begin()->first))
    evidence.peer_gbps = largest.begin()->second.bytes_per_second / 1e9;
  return evidence;
}

Verdict PairSurvey::verdict() const {
  constexpr double doubtful_gbps = 3;  // slow against the staged rate of any machine
  const PeerEvidence seen = evidence();
  const Verdict found = verdict_on(seen);
  if (found == Verdict::ok && !seen.staged_gbps && *seen.peer_gbps < doubtful_gbps) return Verdict::unknown;
  return found == Verdict::unknown && kind == "network" && choice() ? Verdict::ok : found;
}

std::optional<TransportKind> PairSurvey::choice() const {
  Readings usable = under(Load::one_way);
  if (has_hung) std::erase_if(usable, [](const auto& entry) { return !passes_host(entry.first); });
  const bool is_staging_untried = evidence().is_refused && !usable.contains(TransportKind::staged);
  const auto best = best_transport(usable);
  return !best && is_staging_untried ? TransportKind::staged : best;
}

bool PairSurvey::shares_an_uplink() const {
  constexpr double least_share = 0.7;
  const PeerEvidence alone = peer_evidence(under(Load::both_ways));
  const PeerEvidence crowded = peer_evidence(under(Load::all_at_once));
  const auto drops = [&](std::optional<double> PeerEvidence::*rate) {
    return alone.*rate && crowded.*rate && *(crowded.*rate) < least_share * *(alone.*rate);
  };
  return kind != "same-device" && kind != "host" &&
         (drops(&PeerEvidence::staged_gbps) || (kind != "nvlink" && drops(&PeerEvidence::peer_gbps)));
}

LinkSurvey survey_links(const std::function<Devices()>& find_devices, const Ranks& ranks) {
  return Surveyor(find_devices, ranks).survey();
}

}  // namespace seam
