#include "seam/exchange/choice.hpp"

#include <fmt/format.h>

#include <list>
#include <set>

#include "seam/topology/roster.hpp"

namespace seam {
namespace {

using enum TransportKind;
using Kinds = std::vector<TransportKind>;

constexpr std::size_t long_probe_bytes = 16 << 20;

/// As large as the parcels will be, but such that its time shows a link's bandwidth and the start stays quick.
std::size_t probe_bytes(const std::vector<Link>& links) {
  std::size_t largest = 256 << 10;
  for (const Link& link : links) largest = std::max(largest, link.parcel_bytes(Precision::f64));
  return std::min<std::size_t>(largest, 4 << 20);
}

double sound_rate(const Readings& readings, TransportKind kind) {
  const auto found = readings.find(kind);
  return found != readings.end() && found->second.is_sound() ? found->second.bytes_per_second : 0;
}

/// Stores are kept unless copies are clearly faster for a large parcel. But a kernel that stores over a link fills the
/// GPU while it waits, and a copy engine leaves that to an interior.
bool copy_beats_direct(const Readings& readings, bool overlaps) {
  const double margin = overlaps ? 0.5 : 1.15;
  const auto seconds = [&](TransportKind kind) {
    const double rate = sound_rate(readings, kind);
    return rate > 0 ? parcel_seconds(path_for(kind, {rate, 0}), long_probe_bytes, gpu_rates) : HUGE_VAL;
  };
  return seconds(direct) > margin * seconds(copy);
}

/// The transports to try for a link, in tiers. A tier is tried only if those before it have none that is sound. A bad
/// peer link never falls back to NCCL, which would use the same wires.
std::vector<Kinds> tiers_for(const Link& link, const Fabric& fabric, std::optional<TransportKind> named,
                             bool may_use_nccl) {
  const DeviceInfo& from = fabric.device(link.from).info();
  const DeviceInfo& to = fabric.device(link.to).info();
  if (link.from == link.to || (from.uuid == to.uuid && from.rank == to.rank)) return {};  // one memory
  std::vector<Kinds> tiers;
  if (named)
    tiers.push_back({*named});
  else if (from.host == to.host)
    tiers.push_back({direct, copy, staged});
  else if (may_use_nccl)
    tiers.push_back({nccl});
  if (named && named != staged && from.host == to.host) tiers.push_back({staged});
  if (from.rank != to.rank && named != TransportKind::mpi) tiers.push_back({TransportKind::mpi});
  return tiers;
}

/// Probes links that share no device at the same time.
void probe_apart(std::list<std::pair<Trial, Readings*>> waiting, Fabric& fabric, std::size_t bytes) {
  while (!waiting.empty()) {
    std::set<int> busy;
    std::vector<Trial> trials;
    std::vector<Readings*> results;
    waiting.remove_if([&](const auto& entry) {
      const Trial& trial = entry.first;
      if (busy.contains(trial.from) || busy.contains(trial.to)) return false;
      busy.insert({trial.from, trial.to});
      trials.push_back(trial), results.push_back(entry.second);
      return true;
    });
    const std::vector<Reading> readings = probe(fabric, trials, bytes);
    for (std::size_t i = 0; i < trials.size(); ++i) (*results[i])[trials[i].transport] = readings[i];
  }
}

/// What is wrong with a link, if anything, in words that follow "gpu 0 to gpu 1: ".
std::string complaint(const Readings& readings, TransportKind chosen) {
  for (const auto& [kind, reading] : readings)
    if (reading.is_corrupt) return fmt::format("{} corrupts data", name_of(kind));
  if (needs_peer_access(chosen)) return "";
  for (const auto& [kind, reading] : readings)
    if (reading.is_refused) return needs_peer_access(kind) ? "peer access is refused" : "no host memory can be shared";
  const PeerEvidence evidence = peer_evidence(readings);
  if (verdict_on(evidence) != Verdict::slow_peer) return "";
  return fmt::format("peer copies are slow ({:.3g} GB/s against {:.3g} staged)", *evidence.peer_gbps,
                     *evidence.staged_gbps);
}

}  // namespace

std::vector<TransportKind> transports_among(const Devices& devices) {
  Kinds kinds{direct, copy};
  if (has_nccl() && count_gpus(devices) == std::ssize(devices)) kinds.push_back(nccl);
  kinds.push_back(staged);
  if (Ranks::holding(devices).are_several()) kinds.push_back(TransportKind::mpi);
  return kinds;
}

PeerEvidence peer_evidence(const Readings& readings) {
  PeerEvidence evidence;
  for (const auto& [kind, reading] : readings) {
    evidence.is_corrupt = evidence.is_corrupt || reading.is_corrupt;
    if (needs_peer_access(kind)) evidence.is_refused = evidence.is_refused || reading.is_refused;
  }
  const auto in_gbps = [](double rate) { return rate > 0 ? std::optional(rate / 1e9) : std::nullopt; };
  evidence.peer_gbps = in_gbps(std::max(sound_rate(readings, direct), sound_rate(readings, copy)));
  evidence.staged_gbps = in_gbps(sound_rate(readings, staged));
  return evidence;
}

std::optional<TransportKind> best_transport(Readings readings, bool overlaps) {
  std::erase_if(readings,
                [](const auto& entry) { return !needs_peer_access(entry.first) && !entry.second.is_sound(); });
  if (const PeerEvidence evidence = peer_evidence(readings); evidence.peer_gbps && verdict_on(evidence) == Verdict::ok)
    return copy_beats_direct(readings, overlaps) ? copy : direct;
  for (const TransportKind kind : {staged, nccl, TransportKind::mpi})
    if (sound_rate(readings, kind) > 0) return kind;
  return std::nullopt;
}

std::vector<std::string> choose_transports(std::vector<Link>& links, Fabric& fabric, const Preference& preference) {
  const bool may_use_nccl = std::ranges::count(transports_among(fabric.devices()), nccl) > 0;
  std::vector<Readings> readings(links.size());
  const auto choice_for = [&](std::size_t link) {
    const auto named = preference.named ? readings[link].find(*preference.named) : readings[link].end();
    const bool is_kept = named != readings[link].end() && preference.keeps_corrupt && !named->second.is_refused;
    return is_kept ? preference.named : best_transport(readings[link], preference.overlaps);
  };
  for (std::size_t tier = 0;; ++tier) {
    std::list<std::pair<Trial, Readings*>> waiting;
    for (std::size_t i = 0; i < links.size(); ++i)
      if (const auto tiers = tiers_for(links[i], fabric, preference.named, may_use_nccl);
          tier < tiers.size() && !choice_for(i))
        for (const TransportKind kind : tiers[tier])
          waiting.push_back({{links[i].from, links[i].to, kind}, &readings[i]});
    if (waiting.empty()) break;
    probe_apart(waiting, fabric, probe_bytes(links));
    // Launches can drown a small message's time, so no link is passed over for its speed without a longer look.
    waiting.remove_if([&](const auto& entry) {
      const Readings& found = *entry.second;
      return !found.contains(direct) || !found.contains(copy) ||
             best_transport(found, preference.overlaps) == (preference.overlaps ? copy : direct) ||
             !std::ranges::all_of(found, [](const auto& reading) { return reading.second.is_sound(); });
    });
    probe_apart(waiting, fabric, long_probe_bytes);
  }

  std::vector<std::string> notes;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (readings[i].empty()) continue;
    const std::string pair =
        fmt::format("{} to {}", fabric.device(links[i].from).info().label, fabric.device(links[i].to).info().label);
    const auto chosen = choice_for(i);
    const std::string wrong = complaint(readings[i], chosen.value_or(staged));
    if (!chosen) throw std::runtime_error(fmt::format("{}: {}, and no other transport works", pair, wrong));
    links[i].transport = *chosen;
    if (!wrong.empty()) notes.push_back(fmt::format("{}: {}; using {}", pair, wrong, name_of(*chosen)));
  }
  return notes;
}

}  // namespace seam
