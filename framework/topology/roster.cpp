#include "seam/topology/roster.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

namespace seam {

void number_gpus(Roster& seen) {
  std::map<std::string, std::set<std::pair<std::string, std::string>>> by_host;
  for (const auto& gpus : seen)
    for (const DeviceInfo& gpu : gpus) by_host[gpu.host].emplace(gpu.pci_address, gpu.uuid);
  for (auto& gpus : seen)
    for (DeviceInfo& gpu : gpus) {
      const auto& all = by_host[gpu.host];
      gpu.number = static_cast<int>(std::distance(all.begin(), all.find({gpu.pci_address, gpu.uuid})));
      gpu.label = fmt::format("gpu {}{}", gpu.number, by_host.size() > 1 ? " on " + gpu.host : "");
    }
}

void keep_numbers(Roster& seen, std::span<const int> numbers) {
  for (auto& gpus : seen) {
    std::vector<DeviceInfo> kept;
    for (const int number : numbers)
      if (const auto found = std::ranges::find(gpus, number, &DeviceInfo::number); found != gpus.end())
        kept.push_back(*found);
    gpus = std::move(kept);
  }
}

Roster share_out(const Roster& seen) {
  std::map<std::pair<std::string, std::vector<int>>, std::vector<std::size_t>> rivals;
  for (std::size_t rank = 0; rank < seen.size(); ++rank) {
    std::vector<int> numbers(seen[rank].size());
    std::ranges::transform(seen[rank], numbers.begin(), &DeviceInfo::number);
    rivals[{seen[rank].front().host, numbers}].push_back(rank);
  }
  Roster taken(seen.size());
  const auto first_near = [&](std::size_t rank) {
    return std::ranges::find(seen[rank], true, &DeviceInfo::is_near) - seen[rank].begin();
  };
  for (auto& [devices, ranks] : rivals) {
    std::ranges::stable_sort(ranks, {}, first_near);
    for (std::size_t turn = 0; turn < ranks.size(); ++turn) {
      const auto& all = seen[ranks[turn]];
      const std::size_t first = turn * all.size() / ranks.size();
      const std::size_t end = std::max(first + 1, (turn + 1) * all.size() / ranks.size());
      for (std::size_t i = first; i < end; ++i) taken[ranks[turn]].push_back(all[i]);
    }
  }
  return taken;
}

const std::shared_ptr<Device>& first_local(const Devices& devices) {
  return *std::ranges::find_if(devices, [](const auto& device) { return !device->info().is_remote; });
}

int count_gpus(const Devices& devices) {
  std::set<std::string> gpus;
  for (const auto& device : devices)
    if (device->info().is_gpu()) gpus.insert(device->info().uuid);
  return static_cast<int>(gpus.size());
}

Devices keep_first(const Devices& devices, int count) {
  std::map<int, int> held;  // by rank
  std::vector<std::pair<int, std::size_t>> turns;
  for (std::size_t i = 0; i < devices.size(); ++i) turns.emplace_back(held[devices[i]->info().rank]++, i);
  std::ranges::sort(turns);
  turns.resize(std::min<std::size_t>(count, turns.size()));
  std::ranges::sort(turns, {}, &std::pair<int, std::size_t>::second);
  Devices kept(turns.size());
  std::ranges::transform(turns, kept.begin(), [&](const auto& turn) { return devices[turn.second]; });
  return kept;
}

}  // namespace seam
