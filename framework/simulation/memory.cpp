#include "seam/simulation/memory.hpp"

#include "seam/device/host.hpp"
#include "seam/exchange/route.hpp"
#include "seam/simulation/conveyor.hpp"
#include "seam/simulation/part_points.hpp"
#include "seam/simulation/part_walls.hpp"
#include "seam/simulation/scalar_store.hpp"
#include "seam/simulation/words.hpp"
#include "seam/topology/roster.hpp"

namespace seam {

MemoryUse memory_use(const Plan& plan, std::size_t snapshot_bytes) {
  MemoryUse use{std::vector<std::size_t>(plan.devices.size()), 0};
  const std::string host = first_local(plan.devices)->info().host;
  const auto add = [&](int device, std::size_t on_device, std::size_t on_host) {
    use.devices[device] += on_device;
    if (plan.devices[device]->info().host == host) use.host += on_host;
  };
  for (int part = 0; part < plan.split.parts(); ++part) {
    const std::size_t tables = PartWalls::table_bytes(plan, part);
    std::size_t arrays = PartPoints::most_bytes(plan);
    for (int field = 0; field < std::ssize(plan.doubled); ++field)
      arrays += (plan.doubled[field] ? 2 : 1) * plan.array_bytes(part, field);
    const double share = 1.0 * plan.split.box(part).volume() / plan.problem.grid.cells.product();
    add(plan.device_of(part), arrays + tables, tables + std::llround(share * snapshot_bytes));
  }
  for (int device = 0; device < std::ssize(plan.devices); ++device)
    add(device, ScalarStore::bytes(plan.problem), Conveyor::host_bytes(plan, device));
  for (const Link& link : plan.links) {
    if (link.is_inner()) continue;
    // Until a link between GPUs has been tried, it may turn out to need the most.
    const bool is_open = !plan.transport.named && plan.devices[link.from]->info().is_gpu();
    const RouteMemory route =
        memory_for(is_open ? TransportKind::staged : link.transport, link.parcel_bytes(plan.problem.precision));
    add(link.from, route.sender, 0);
    add(link.to, route.receiver, route.host);
  }
  return use;
}

void refuse_if_too_large(const Plan& plan, const MemoryUse& use, const Origin& grid) {
  std::map<std::string, std::size_t> needed{{"", use.host}};  // by UUID, of which the host has none
  const std::string host = first_local(plan.devices)->info().host;
  for (std::size_t i = 0; i < plan.devices.size(); ++i)
    if (const DeviceInfo& info = plan.devices[i]->info(); info.host == host) needed[info.uuid] += use.devices[i];
  const auto check = [&](std::size_t bytes, std::size_t free, std::string_view where, std::string_view remedy) {
    if (bytes > free)
      grid.refuse(fmt::format("this grid needs {} of memory on {}, which has {} free; use fewer cells{}{}",
                              in_bytes(bytes), where, in_bytes(free),
                              plan.problem.precision == Precision::f64 ? ", or f32" : "", remedy));
  };
  for (const auto& device : plan.devices)
    if (const DeviceInfo& info = device->info(); info.is_gpu() && !info.is_remote)
      check(needed[info.uuid], device->free_bytes(), info.label, ", or more GPUs");
  check(needed[""], host_free_bytes(), "the host", ", or fewer output.fields and output.checkpoint_seconds = 0");
}

}  // namespace seam
