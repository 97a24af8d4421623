#include "seam/simulation/fit.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "seam/simulation/memory.hpp"
#include "seam/simulation/simulation.hpp"
#include "seam/simulation/words.hpp"
#include "seam/topology/placement.hpp"
#include "seam/topology/roster.hpp"
#include "seam/topology/wiring.hpp"

namespace seam {
namespace {

using Speeds = std::map<const Device*, double>;

/// The plan's busiest chain, over and over, on zeros, with at most one device's share of the cells.
Problem sample_of(const Plan& plan, std::int64_t devices) {
  Problem sample = plan.problem;
  Index& cells = sample.grid.cells;
  const std::int64_t most = std::min<std::int64_t>(cells.product() / devices, 1 << 24);
  for (int longest = longest_axis(cells); cells.product() > most && cells[longest] > 32; longest = longest_axis(cells))
    cells[longest] /= 2;
  sample.grid.periodic = 0;
  for (FieldSetting& field : sample.fields) field.initial = Formula(), field.walls = {};
  sample.step = {{.chain = std::shared_ptr<const Chain>(std::shared_ptr<void>(), plan.deepest().chain)}};
  sample.start = sample.output = {}, sample.points = {}, sample.end.reset();
  sample.steps = Options::max_fuse;
  return sample;
}

double speed_on(const std::shared_ptr<Device>& device, const Problem& sample, Executor executor) {
  constexpr int tries = 4;  // the first ones wake the card up
  Options options;
  options.executor.emplace(executor);
  const Plan plan = make_plan(sample, options, {device});
  if (memory_use(plan, 0).devices.front() > device->free_bytes()) return 0;
  Simulation simulation(plan);
  const int steps = 4 * plan.fuse;
  double seconds = HUGE_VAL;
  for (int i = 0; i < tries; ++i) {
    simulation.forget_times();
    simulation.advance(steps);
    seconds = std::min(seconds, simulation.wall_seconds());
  }
  return static_cast<double>(sample.grid.cells.product() * steps) / seconds;
}

/// Such a card would add little, and its own work makes it late now and then, when all others wait for it.
void leave_out_display_cards(Devices& devices, const Speeds& speeds, std::vector<std::string>& notes) {
  constexpr double least_speed = 0.5;
  std::map<int, int> held;  // by rank
  for (const auto& device : devices) ++held[device->info().rank];
  std::erase_if(devices, [&](const auto& device) {
    const DeviceInfo& info = device->info();
    if (!info.drives_display || speeds.at(device.get()) >= least_speed || held[info.rank] == 1) return false;
    --held[info.rank];
    notes.push_back(fmt::format("{} is left out: it drives a display, and has {:.0f}% of the fastest card's speed",
                                info.label, 100 * speeds.at(device.get())));
    return true;
  });
}

void keep_split(Index counts, Options& options) {
  options.parts.emplace(counts.product());
  options.split.emplace({counts.x, counts.y, counts.z});
}

/// Only slabs can follow any shares exactly.
void cut_into_slabs(const Plan& plan, Options& options) {
  const Index cells = plan.problem.grid.cells;
  const int axis = longest_axis(cells);
  if (options.split || cells[axis] < 4 * plan.split.parts() * plan.ghost_width()[axis]) return;
  keep_split(Index{1, 1, 1}.with(axis, plan.split.parts()), options);
}

/// Changes nothing, and returns false, if a share would be too thin.
bool try_shares(Plan& plan, Options& options, std::span<const double> shares, bool are_strict) {
  Options uneven = options;
  for (std::size_t i = 0; i < shares.size(); ++i) uneven.shares[plan.devices[i].get()] = shares[i];
  if (are_strict) cut_into_slabs(plan, uneven);
  try {
    plan = make_plan(plan.problem, uneven, plan.devices);
  } catch (const InputError&) {
    return false;
  }
  options = uneven;
  return true;
}

double share_of(const Plan& plan, int device) {
  double cells = 0;
  for (const int part : plan.parts_on(device)) cells += static_cast<double>(plan.split.box(part).volume());
  return cells / static_cast<double>(plan.problem.grid.cells.product());
}

/// Each device's free memory over what the plan needs of it.
std::vector<double> room_for(const Plan& plan) {
  const std::vector<std::size_t> needs = memory_use(plan, 0).devices;
  std::vector<double> room(needs.size());
  for (std::size_t i = 0; i < needs.size(); ++i)
    if (Device& device = *plan.devices[i]; !device.info().is_remote)
      room[i] = static_cast<double>(device.free_bytes()) / static_cast<double>(needs[i]);
  return Ranks::holding(plan.devices).sum(room);
}

/// The largest share that each device has room for. None if the plan fits, or if no shares could.
std::vector<double> memory_limits(const Plan& plan) {
  constexpr double usable = 0.97;
  std::vector<double> room = room_for(plan);
  if (std::ranges::min(room) >= 1) return {};
  for (int device = 0; device < std::ssize(room); ++device) room[device] *= usable * share_of(plan, device);
  return std::accumulate(room.begin(), room.end(), 0.0) >= 1 ? room : std::vector<double>{};
}

/// Returns what the shares follow, or nothing if they are equal.
std::string_view share_out(Plan& plan, Options& options, const Speeds& speeds) {
  const auto own_speeds = [&] {
    std::vector<double> own;
    for (const auto& device : plan.devices) own.push_back(speeds.at(device.get()));
    return own;
  };
  std::string_view followed;
  if (const auto own = own_speeds();
      std::ranges::min(own) < std::ranges::max(own) && try_shares(plan, options, own, false))
    followed = "speed";
  // A share's ghosts do not shrink with it, so the first try may still be too large.
  for (int tries = 0; tries < 4; ++tries) {
    const std::vector<double> limits = memory_limits(plan);
    if (limits.empty() || !try_shares(plan, options, level_speeds(shares_within(own_speeds(), limits), 0.999), true))
      break;
    followed = "free memory";
  }
  return followed;
}

std::string shares_note(const Plan& plan, std::string_view followed) {
  std::vector<std::string> shares(plan.devices.size());
  for (int device = 0; device < std::ssize(plan.devices); ++device)
    shares[device] = fmt::format("{} {:.0f}%", plan.devices[device]->info().label, 100 * share_of(plan, device));
  return fmt::format("shares follow each card's {}: {}", followed, fmt::join(shares, ", "));
}

/// As shares of the fastest's.
Speeds relative(const Devices& devices, std::vector<double> speeds) {
  const double fastest = std::ranges::max(speeds);
  for (double& speed : speeds) speed = speed > 0 ? speed / fastest : 1;
  speeds = level_speeds(speeds, 0.85);
  Speeds by_device;
  for (std::size_t i = 0; i < devices.size(); ++i) by_device[devices[i].get()] = speeds[i];
  return by_device;
}

}  // namespace

std::vector<double> measure_speeds(const Plan& plan, const Devices& devices) {
  const Problem sample = sample_of(plan, std::ssize(devices));
  std::vector<double> speeds(devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i)
    if (!devices[i]->info().is_remote) speeds[i] = speed_on(devices[i], sample, plan.executor);
  return Ranks::holding(devices).sum(speeds);
}

Plan placed(const Plan& plan, Options options, const Devices& devices, std::span<const double> kinds) {
  std::vector<Flow> flows;
  for (const Link& link : plan.links)
    if (link.from != link.to)
      flows.push_back({link.from, link.to, 1.0 * link.parcel_bytes(plan.problem.precision, plan.written)});
  std::vector<std::vector<double>> rates(devices.size());
  for (std::size_t from = 0; from < devices.size(); ++from)
    for (const auto& to : devices)
      rates[from].push_back(options.carrier(devices[from]->info(), to->info()).speed.bytes_per_second());
  Devices order;
  for (const int device : place_devices(flows, rates, kinds)) order.push_back(devices[device]);
  order.resize(plan.devices.size());
  keep_split(plan.split.counts(), options);  // which the places are for
  return make_plan(plan.problem, options, order);
}

Plan fit_plan(const Problem& problem, Options options, const DeviceChoice& choice,
              const std::function<decltype(measure_speeds)>& speeds_of) {
  constexpr std::size_t most_placed = 512;
  Devices devices = choice.devices;
  Plan plan = make_plan(problem, options, devices);
  if (devices.size() < 2 || count_gpus(devices) < std::ssize(devices) || options.weights) return plan;

  const Wiring wiring(devices);
  options.carrier = [wiring, named = options.transport](const DeviceInfo& from, const DeviceInfo& to) {
    const Wire wire = wiring.between(from, to);
    return nominal_carrier(wire.kind, wire.gbps, named);
  };
  std::vector<std::string> notes;
  const Speeds speeds = relative(devices, speeds_of(plan, devices));
  if (!choice.is_listed) {
    leave_out_display_cards(devices, speeds, notes);
    std::ranges::stable_sort(devices, std::greater{}, [&](const auto& device) { return speeds.at(device.get()); });
  }
  plan = make_plan(problem, options, devices);
  const std::string_view followed = share_out(plan, options, speeds);
  const bool is_uneven = !followed.empty();
  if (is_uneven || Ranks::holding(devices).are_several()) devices = plan.devices;

  if (!choice.is_listed && devices.size() <= most_placed) {
    std::vector<double> kinds;
    for (const auto& device : devices) kinds.push_back((is_uneven ? options.shares : speeds).at(device.get()));
    // An idle card that takes a place, or a small one that takes a large place, may not have the room.
    Plan other = placed(plan, options, devices, kinds);
    if (std::ranges::min(room_for(other)) >= 1) plan = std::move(other);
  }
  if (is_uneven) notes.push_back(shares_note(plan, followed));
  plan.notes.insert(plan.notes.begin(), notes.begin(), notes.end());
  return plan;
}

}  // namespace seam
