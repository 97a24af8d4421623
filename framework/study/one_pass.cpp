#include "seam/study/one_pass.hpp"

#include <numeric>
#include <set>

#include "seam/exchange/fabric.hpp"

namespace seam {
namespace {

/// Bytes read and written in a second, for each device, while all copy at once.
std::vector<double> copy_rates(Fabric& fabric) {
  constexpr int rounds = 4;
  constexpr int copies = 8;
  std::vector<double> rates(fabric.devices().size());
  fabric.on_each_device([&](int number) {
    Device& device = fabric.device(number);
    // Far beyond any cache.
    const std::size_t wanted = device.info().is_gpu() ? std::size_t{1} << 31 : std::size_t{1} << 27;
    const std::size_t bytes = std::min(wanted, device.free_bytes() / (4 * rates.size()) / 4096 * 4096);
    const Buffer memory = device.allocate(2 * bytes);
    const auto queue = device.make_queue(Priority::normal);
    const ArrayKernels& kernels = device.kernels();
    queue->run([&](Stream stream) { kernels.set_bytes(memory.get(), 1, 2 * bytes, stream); });
    queue->synchronize();
    // The best of several, since one delay of the host would lower a limit by a tenth.
    for (int round = 0; round < rounds; ++round) {
      fabric.meet(number);
      const double begin = host_seconds();
      for (int i = 0; i < copies; ++i)
        queue->run([&](Stream stream) { kernels.copy_bytes(memory.get() + bytes, memory.get(), bytes, stream); });
      queue->synchronize();
      rates[number] = std::max(rates[number], 2.0 * copies * static_cast<double>(bytes) / (host_seconds() - begin));
    }
  });
  return fabric.ranks().sum(rates);
}

}  // namespace

std::size_t bytes_in_a_step(const Problem& problem) {
  std::set<std::string_view> loaded;
  std::set<std::string_view> written;
  for_each_chain(problem.step, 1, [&](const Chain& chain, std::int64_t /*times*/) {
    for (int stage = 0; stage < chain.stage_count; ++stage)
      for (const Role role : {Role::read, Role::write})
        for (const Use& use : chain.uses)
          if (use.stage == stage && use.role == role && use.id.axis == everywhere && !written.contains(use.id.name))
            (role == Role::read ? loaded : written).insert(use.id.name);
  });
  const auto is_kept = [&](std::string_view name) {
    return loaded.contains(name) || problem.fields[problem.field_named(name)].is_state;
  };
  return (loaded.size() + std::ranges::count_if(written, is_kept)) * size_of(problem.precision);
}

std::optional<double> one_pass_limit(const Plan& plan) {
  const std::size_t bytes = bytes_in_a_step(plan.problem);
  if (has_conditions(plan.problem.step) || bytes == 0) return std::nullopt;
  Fabric fabric(plan.devices);
  const std::vector<double> rates = copy_rates(fabric);
  return std::accumulate(rates.begin(), rates.end(), 0.0) / static_cast<double>(bytes);
}

}  // namespace seam
