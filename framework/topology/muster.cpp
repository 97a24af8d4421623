#include "seam/topology/muster.hpp"

#include "seam/device/device_json.hpp"

namespace seam {

Roster gather_roster(const Devices& own, const Ranks& ranks) {
  auto list = nlohmann::json::array();
  for (const auto& device : own) {
    device->info().rank = ranks.own();
    list.push_back(device->info());
  }
  Roster seen;
  for (const std::string& text : ranks.gather_text(list.dump())) seen.push_back(nlohmann::json::parse(text));
  return seen;
}

Devices muster(const Roster& roster, const Ranks& ranks,
               const std::function<std::shared_ptr<Device>(const DeviceInfo&)>& own) {
  Devices local;
  std::vector<std::size_t> free;
  for (const DeviceInfo& info : roster[ranks.own()]) {
    local.push_back(own(info));
    local.back()->info() = info;
    if (ranks.are_several()) free.push_back(local.back()->free_bytes());
  }
  free = ranks.gather(free);
  Devices all;
  auto next = local.begin();
  for (const auto& infos : roster)
    for (const DeviceInfo& info : infos)
      all.push_back(info.rank == ranks.own() ? *next++ : make_remote_device(info, free[all.size()]));
  for (const auto& device : all)
    if (device->info().is_remote) device->info().communicator = ranks.communicator();
  return all;
}

}  // namespace seam
