#include "seam/simulation/memory.hpp"

#include "seam/device/host.hpp"
#include "seam/simulation/conveyor.hpp"
#include "seam/simulation/part_walls.hpp"
#include "seam/simulation/words.hpp"

namespace seam {

MemoryUse memory_use(const Plan& plan, std::size_t snapshot_bytes) {
  MemoryUse use{std::vector<std::size_t>(plan.devices.size()), snapshot_bytes};
  const std::size_t arrays = plan.written.size() + std::count(plan.written.begin(), plan.written.end(), true);
  for (int part = 0; part < plan.split.parts(); ++part) {
    const std::size_t tables = PartWalls::table_bytes(plan, part);
    use.devices[plan.device_of(part)] += arrays * plan.array_bytes(part) + tables;
    use.host += tables;
  }
  for (int device = 0; device < std::ssize(plan.devices); ++device) use.host += Conveyor::host_bytes(plan, device);
  for (const Link& link : plan.links) {
    const std::size_t parcel = link.capacity(plan.problem.precision);
    use.devices[link.from] += parcel;
    use.devices[link.to] += Signal::slots * parcel;
    if (link.transport == TransportKind::staged) use.host += Signal::slots * parcel;
  }
  return use;
}

void refuse_if_too_large(const Plan& plan, const MemoryUse& use, const Origin& grid) {
  std::map<std::string, std::size_t> needed{{"", use.host}};  // by UUID, of which the host has none
  for (std::size_t i = 0; i < plan.devices.size(); ++i) needed[plan.devices[i]->info().uuid] += use.devices[i];
  const auto check = [&](std::size_t bytes, std::size_t free, std::string_view where, std::string_view remedy) {
    if (bytes > free)
      grid.refuse(fmt::format("this grid needs {} of memory on {}, which has {} free; use fewer cells{}{}",
                              in_bytes(bytes), where, in_bytes(free),
                              plan.problem.precision == Precision::f64 ? ", or f32" : "", remedy));
  };
  for (const auto& device : plan.devices)
    if (const DeviceInfo& info = device->info(); info.is_gpu())
      check(needed[info.uuid], device->free_bytes(), info.label, ", or more GPUs");
  check(needed[""], host_free_bytes(), "the host", ", or fewer output.fields");
}

}  // namespace seam
