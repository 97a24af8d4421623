#include "seam/grid/cost_model.hpp"

#include <limits>
#include <map>
#include <numeric>
#include <set>

namespace seam {
namespace {

/// Those of a device's parts that are looked at. Each stands for `each` of them.
struct Holding {
  int device = 0;
  std::vector<int> parts;
  double each = 1;
};

Holding holding_of(int device, int parts, int devices, int most) {
  const int first = first_part_on(device, parts, devices);
  const int held = first_part_on(device + 1, parts, devices) - first;
  Holding holding{device, std::vector<int>(std::min(held, most))};
  holding.each = 1.0 * held / static_cast<double>(holding.parts.size());
  for (int i = 0; i < std::ssize(holding.parts); ++i) holding.parts[i] = first + static_cast<int>(i * holding.each);
  return holding;
}

/// Launches that run side by side, and so fill each other's last wave.
struct Launches {
  double work = 0, tail = 0;

  void add(const Box& box, const SweepWork& sweep, const Grid& grid, double parts_on_device, double factor) {
    const int dims = grid.dims;
    const Index size = sweep.tile.to_cover(box, grid).size();
    if (sweep.resident == 0) return void(work += factor * sweep.cell_seconds * static_cast<double>(size.product()));
    Index tile = sweep.tile.useful;
    if (const int last = dims - 1; tile[last] == 1) {
      const double tiles = static_cast<double>(ceil_div(size, tile).with(last, 1).product()) * parts_on_device;
      tile[last] = planes_per_block(std::llround(tiles), size[last], sweep.warm_up, sweep.resident, dims);
    }
    const double waves = static_cast<double>(ceil_div(size, tile).product()) / sweep.resident;
    tile[dims - 1] += sweep.warm_up;
    const double wave_seconds = sweep.cell_seconds * static_cast<double>(tile.product()) * sweep.resident;
    work += factor * waves * wave_seconds;
    idle_waves_ -= factor * waves;
    tail = (idle_waves_ - std::floor(idle_waves_)) * wave_seconds;
  }

 private:
  double idle_waves_ = 1e-9;
};

struct ComputeTime {
  double all = 0, interior = 0;
};

ComputeTime compute_time(const Split& split, const Workload& work, const PassWork& pass, const Holding& holding) {
  const Grid& grid = split.grid();
  const double parts = holding.each * static_cast<double>(holding.parts.size());
  ComputeTime time;
  for (const SweepWork& sweep : pass.sweeps) {
    const bool has_shell = work.overlap && &sweep == &pass.sweeps.back();
    Launches inside;
    std::vector<Launches> slabs;
    for (const int part : holding.parts) {
      const double factor = holding.each / (work.weights.empty() ? 1 : work.weights[part]);
      const Box box = grid.cut_at_walls(sweep.margin.around(split.box(part)), grid.points());
      const Box inner = has_shell ? interior(split, part, centres, work.ghost_width, sweep.tile.useful) : box;
      const std::vector<Box> shell = difference(box, inner);
      slabs.resize(std::max(slabs.size(), shell.size()));
      for (std::size_t i = 0; i < shell.size(); ++i) slabs[i].add(shell[i], sweep, grid, parts, factor);
      if (!inner.empty()) inside.add(inner, sweep, grid, parts, factor);
    }
    for (const Launches& slab : slabs) time.all += work.rates.launch + slab.work + slab.tail;
    const double seconds = inside.work > 0 ? work.sweep_launch + inside.work + inside.tail : 0;
    time.all += seconds;
    if (has_shell) time.interior = seconds;
  }
  return time;
}

struct ExchangeTime {
  double halo = 0, link = 0;
  bool can_hide = true;
  std::vector<int> joint_senders;  // whose parcels arrive only with all their others
};

struct Inflow {
  double bytes = 0;         // that take a path, if there is one
  double copy_seconds = 0;  // to pack or unpack all
};

/// By the device that it comes from.
std::map<int, Inflow> inflows(const Split& split, const Workload& work, const PassWork& pass, const Holding& holding) {
  const auto bytes = [&](Index size) {
    return holding.each * static_cast<double>(size.product() * size_of(work.precision));
  };
  // Memory moves in lines, so a face that is thin along x costs more to copy than its size says.
  const Index line{128 / static_cast<int>(size_of(work.precision)), 1, 1};
  std::map<int, Inflow> parcels;
  for (const int part : holding.parts)
    for (const Message& message : messages_to(part, split, pass.ghosts, centres)) {
      Inflow& parcel = parcels[device_of(message.from, split.parts(), work.devices)];
      const Index size = message.box.size();
      parcel.copy_seconds += (bytes(size) + bytes(ceil_div(size, line) * line)) / work.rates.memory;
      if (message.from != part || work.carries_own) parcel.bytes += bytes(size);
    }
  return parcels;
}

/// A device is taken to send what it receives.
ExchangeTime exchange_time(const Split& split, const Workload& work, const PassWork& pass, const Holding& holding) {
  ExchangeTime time;
  SendingTime sending;
  bool packs = false;
  bool unpacks = false;
  for (const auto& [from, parcel] : inflows(split, work, pass, holding)) {
    const std::optional<Path> path = parcel.bytes > 0 ? work.path(from, holding.device, work.overlap) : std::nullopt;
    const bool is_packed = !path || path->is_packed;
    const bool is_unpacked = path && (path->is_packed || from != holding.device);
    time.halo += (is_packed ? parcel.copy_seconds : 0) + (is_unpacked ? parcel.copy_seconds : 0);
    packs = packs || is_packed, unpacks = unpacks || is_unpacked;
    if (path) sending.add(path->speed, parcel.bytes, path->is_joint), time.can_hide = time.can_hide && path->can_hide;
    if (path && path->is_joint) time.joint_senders.push_back(from);
  }
  time.halo += (packs ? work.rates.launch : 0) + (unpacks ? work.rates.launch : 0);
  time.link = sending.seconds() + (unpacks ? work.rates.signal : 0);
  return time;
}

/// As if the device never waited for a slower one.
StepTime pass_time(const ComputeTime& compute, const ExchangeTime& exchange) {
  const double hidden = exchange.can_hide ? std::min(exchange.link, compute.interior) : 0;
  return {compute.all, exchange.halo, exchange.link - hidden, 0, hidden};
}

/// The devices that are likely to be the slowest: those of parts that are in the middle, or thick and not at a wall.
std::set<int> devices_to_look_at(const Split& split, int devices) {
  constexpr int few = 32;
  std::vector<int> parts(devices <= few ? split.parts() : 1);
  std::iota(parts.begin(), parts.end(), 0);
  for (int axis = 0, stride = 1; devices > few && axis < 3; stride *= split.counts()[axis++]) {
    const int slabs = split.counts()[axis];
    int thickest = slabs / 2;
    for (int slab = 1; slab < slabs - 1; ++slab)
      if (split.box(slab * stride).size()[axis] > split.box(thickest * stride).size()[axis]) thickest = slab;
    for (const int part : std::exchange(parts, {}))
      parts.insert(parts.end(), {part + thickest * stride, part + slabs / 2 * stride});
  }
  std::set<int> found;
  for (const int part : parts) found.insert(device_of(part, split.parts(), devices));
  return found;
}

double estimate_step_seconds(const Split& split, const Workload& work) {
  const std::set<int> devices = devices_to_look_at(split, work.devices);
  const int parts_each = 64 / static_cast<int>(devices.size());
  double seconds = 0;
  for (const PassWork& pass : work.passes) {
    double slowest = 0;
    for (const int device : devices) {
      const Holding holding = holding_of(device, split.parts(), work.devices, parts_each);
      const ExchangeTime exchange = exchange_time(split, work, pass, holding);
      slowest = std::max(slowest, pass_time(compute_time(split, work, pass, holding), exchange).total());
    }
    seconds += pass.count * slowest;
  }
  return seconds;
}

}  // namespace

double parcel_seconds(const Path& path, double bytes, const DeviceRates& rates) {
  return path.speed.seconds(bytes) + (path.is_packed ? rates.launch + 2 * bytes / rates.memory : 0);
}

Workload Workload::slowed(double factor) const {
  Workload work = *this;
  for (PassWork& pass : work.passes)
    for (SweepWork& sweep : pass.sweeps) sweep.cell_seconds *= factor;
  return work;
}

std::vector<StepTime> predict_step(const Split& split, const Workload& work) {
  std::vector<StepTime> step(work.devices);
  for (const PassWork& pass : work.passes) {
    std::vector<ExchangeTime> exchanges(work.devices);
    std::vector<StepTime> times(work.devices);
    for (int device = 0; device < work.devices; ++device) {
      const Holding holding = holding_of(device, split.parts(), work.devices, split.parts());
      exchanges[device] = exchange_time(split, work, pass, holding);
      times[device] = pass_time(compute_time(split, work, pass, holding), exchanges[device]);
    }
    const double slowest = std::ranges::max(times, {}, &StepTime::total).total();
    for (int device = 0; device < work.devices; ++device) {
      const StepTime& own = times[device];
      const double waiting = slowest - own.compute - own.halo;
      double transfer = exchanges[device].link;
      for (const int sender : exchanges[device].joint_senders) transfer = std::max(transfer, exchanges[sender].link);
      StepTime& sum = step[device];
      sum.compute += pass.count * own.compute, sum.halo += pass.count * own.halo;
      sum.link += pass.count * std::clamp(waiting, 0.0, transfer), sum.hidden_link += pass.count * own.hidden_link;
      sum.imbalance += pass.count * std::max(0.0, waiting - transfer);
    }
  }
  return step;
}

std::optional<SplitChoice> choose_split(const Grid& grid, std::span<const Index> candidates, const Workload& work) {
  constexpr double rounding = 1e-9;
  std::optional<SplitChoice> best;
  for (const Index counts : candidates) {
    const Split split(grid, counts, work.weights);
    if (split.too_thin_for(work.ghost_width)) continue;
    const double seconds = estimate_step_seconds(split, work);
    if (!best || seconds < (1 - rounding) * best->step_seconds) best = {split, seconds};
  }
  return best;
}

int planes_per_block(std::int64_t tiles, int planes, int warm_up, int resident, int dims) {
  // Neighbouring tiles find each other's rims in the L2 cache only while they keep pace, and over long sweeps they
  // drift apart.
  const int longest = dims == 2 ? std::max(256, 16 * warm_up) : warm_up > 4 ? 64 : 32;
  int best = 1;
  double least = std::numeric_limits<double>::infinity();
  for (int length = 1; length <= std::min(planes, longest); ++length) {
    const int sweeps = ceil_div(planes, length);
    if (ceil_div(planes, sweeps) != length) continue;
    const auto waves = static_cast<double>(ceil_div<std::int64_t>(tiles * sweeps, resident));
    if (const double time = waves * (length + warm_up); time <= least) best = length, least = time;
  }
  return best;
}

}  // namespace seam
