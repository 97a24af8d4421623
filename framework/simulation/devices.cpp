#include "seam/simulation/devices.hpp"

#include <map>

#include "seam/device/host.hpp"
#include "seam/simulation/words.hpp"
#include "seam/topology/muster.hpp"

namespace seam {

namespace {

Devices cpu_threads(const Options& options, const Ranks& ranks) {
  Devices cores;
  for (const int cpu : host_cpus()) cores.push_back(make_cpu_device(cpu));
  Roster roster = share_out(gather_roster(cores, ranks));
  int number = 0;
  for (std::size_t rank = 0; rank < roster.size(); ++rank) {
    if (options.parts) roster[rank].resize(*options.parts * (rank + 1) / roster.size() - number, roster[rank].front());
    for (DeviceInfo& info : roster[rank]) info.label = fmt::format("cpu {}", info.number = number++);
  }
  return muster(roster, ranks, [](const DeviceInfo& info) { return make_cpu_device(info.number); });
}

void check_numbers(const Entry& devices, const std::vector<int>& numbers, const Roster& seen) {
  int count = 0;
  for (const auto& gpus : seen)
    for (const DeviceInfo& gpu : gpus) count = std::max(count, gpu.number + 1);
  if (std::ranges::max(numbers) >= count)
    devices.refuse(fmt::format("this machine has {}, numbered from 0", counted(count, "GPU")));
}

}  // namespace

std::size_t DeviceChoice::free_bytes() const {
  std::map<std::string, Device*> distinct;  // CPU threads have no UUID, and share their machine's memory
  for (const auto& device : devices) distinct[device->info().host + device->info().uuid] = device.get();
  std::size_t bytes = 0;
  for (const auto& [place, device] : distinct) bytes += device->free_bytes();
  return bytes;
}

DeviceChoice choose_devices(const Entry& devices, const Options& options, const Ranks& ranks) {
  if (options.parts && *options.parts < ranks.count())
    options.parts.origin.refuse(fmt::format("{} cannot keep {} ranks busy; use more parts or fewer ranks",
                                            counted(*options.parts, "part"), ranks.count()));
  if (devices.is("cpu")) return {cpu_threads(options, ranks), "the CPU was asked for"};

  const bool is_auto = !devices || devices.is("auto");
  const bool is_listed = !is_auto && !devices.is("gpu");
  const std::vector<int> numbers =
      is_listed ? read_numbers(devices, 0, "use auto, cpu, gpu, or GPU numbers as in 0,2") : std::vector<int>{};
  const GpuSearch search = find_gpus();
  Roster seen = gather_roster(search.gpus, ranks);
  if (std::ranges::all_of(seen, &Roster::value_type::empty)) {
    if (!is_auto) devices.refuse(fmt::format("there is no GPU, as {}; use cpu", search.why_none));
    return {cpu_threads(options, ranks), search.why_none};
  }

  number_gpus(seen);
  if (is_listed) check_numbers(devices, numbers, seen), keep_numbers(seen, numbers);
  if (const auto idle = std::ranges::find_if(seen, &Roster::value_type::empty); idle != seen.end())
    devices.origin().refuse(
        fmt::format("rank {} can see none of the GPUs; give every rank one, or use cpu", idle - seen.begin()));
  const auto own = [&](const DeviceInfo& info) {
    return *std::ranges::find(search.gpus, info.uuid, [](const auto& gpu) { return gpu->info().uuid; });
  };
  return {muster(share_out(seen), ranks, own), "", is_listed};
}

DeviceChoice suited_to(const Problem& problem, DeviceChoice choice, const Entry& devices, const Options& options,
                       const Ranks& ranks) {
  const std::string obstacle = problem.obstacle_on(true);
  if (obstacle.empty() || !choice.why_cpu.empty()) return choice;
  if (devices && !devices.is("auto")) devices.refuse(obstacle + "; use cpu");
  return {cpu_threads(options, ranks), obstacle};
}

}  // namespace seam
