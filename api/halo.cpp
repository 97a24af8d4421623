//     the code's stream:  compute --.-- compute on the interior --+-- compute on the shell
//     Seam's queue:                 '-- pack, transfer, unpack ---'
#include "seam/halo.hpp"

#include <fmt/ranges.h>

#include "seam/device/guest.hpp"
#include "seam/exchange/choice.hpp"
#include "seam/exchange/exchange.hpp"
#include "seam/topology/muster.hpp"
#include "seam/topology/wiring.hpp"

namespace seam {
namespace {

void require(bool holds, std::string_view remedy) {
  if (!holds) throw InputError(fmt::format("seam::Halo: {}", remedy));
}

void check(const HaloSettings& settings, const Ranks& ranks) {
  const auto& [x, y, z] = settings.periodic;
  const std::vector<std::string> texts = ranks.gather_text(
      fmt::format("{} {} {} {} {} {} {} {} {} {}", fmt::join(settings.cells, ","), settings.ghosts, x, y, z,
                  settings.arrays, settings.memory == Memory::host, fmt::join(settings.split, ","),
                  settings.transport ? name_of(*settings.transport) : "", size_of(settings.precision)));
  require(std::ranges::count(texts, texts.front()) == ranks.count(), "give all ranks the same settings");
  const auto are_counts = [](const std::vector<int>& counts) {
    return std::ranges::all_of(counts, [](int count) { return count >= 1 && count <= 1 << 30; });
  };
  require((settings.cells.size() == 2 || settings.cells.size() == 3) && are_counts(settings.cells),
          "give two or three counts of cells, each from 1 to 2^30");
  require(settings.split.empty() || (settings.split.size() == settings.cells.size() && are_counts(settings.split)),
          "give the split a count from 1 for each axis, or none");
  require(are_counts({settings.ghosts, settings.arrays}), "ghosts and arrays must be from 1 to 2^30");
  require(settings.timeout >= 1, "give a timeout of at least 1 second");
}

Index padded(const std::vector<int>& counts) { return {counts[0], counts[1], counts.size() == 3 ? counts[2] : 1}; }

Index ghost_width(const HaloSettings& settings) {
  return {settings.ghosts, settings.ghosts, settings.cells.size() == 3 ? settings.ghosts : 0};
}

std::vector<Reach> reaches(const HaloSettings& settings) {
  return {static_cast<std::size_t>(settings.arrays), {ghost_width(settings), ghost_width(settings), ~0U}};
}

std::shared_ptr<Device> own_device(Memory memory, int rank) {
  if (memory == Memory::host) return make_cpu_device(rank);
  const GpuSearch search = find_gpus();
  require(!search.gpus.empty(), fmt::format("there is no GPU, as {}; use Memory::host", search.why_none));
  return *std::ranges::find(search.gpus, current_gpu(), [](const auto& gpu) { return gpu->info().cuda_ordinal; });
}

Devices devices_for(const HaloSettings& settings, const Ranks& ranks) {
  const std::shared_ptr<Device> own = own_device(settings.memory, ranks.own());
  Roster roster = gather_roster({own}, ranks);
  if (own->info().is_gpu()) number_gpus(roster);
  Devices devices = muster(
      roster, ranks, [&](const DeviceInfo& /*info*/) -> const auto& { return own; });
  const std::string_view obstacle = obstacle_to(settings.transport.value_or(TransportKind::direct), devices);
  require(obstacle.empty(), obstacle);
  return devices;
}

Split split_for(const HaloSettings& settings, const Devices& devices) {
  Grid grid{static_cast<int>(settings.cells.size()), padded(settings.cells)};
  for (int axis = 0; axis < grid.dims; ++axis) grid.periodic |= settings.periodic[axis] ? 1U << axis : 0;
  Workload work;
  work.precision = settings.precision, work.ghost_width = ghost_width(settings),
  work.devices = static_cast<int>(devices.size());
  work.rates = devices.front()->info().is_gpu() ? gpu_rates : cpu_rates;
  work.passes = {{1, {SweepWork{}}, reaches(settings)}};
  work.path = [&](int from, int to, bool /*overlap*/) -> std::optional<Path> {
    if (from == to) return std::nullopt;
    return path_for(TransportKind::copy, {1e9 * guess_wire(devices[from]->info(), devices[to]->info()).gbps, 0});
  };
  std::vector<Index> candidates = possible_counts(grid, work.devices);
  std::erase_if(candidates, [&](Index counts) { return !settings.split.empty() && counts != padded(settings.split); });
  const auto choice = choose_split(grid, candidates, work);
  require(choice.has_value(),
          fmt::format("{} cells cannot be cut{} into {} parts, one a rank, that are {} thick",
                      fmt::join(settings.cells, "x"),
                      settings.split.empty() ? "" : fmt::format(" {}", fmt::join(settings.split, "x")), work.devices,
                      settings.ghosts));
  return choice->split;
}

}  // namespace

class Halo::State {
 public:
  State(const HaloSettings& settings, const Ranks& ranks)
      : fabric_(devices_for(settings, ranks)),
        rank_(ranks.own()),
        device_(fabric_.device(rank_)),
        split_(split_for(settings, fabric_.devices())),
        ghosts_(ghost_width(settings)),
        precision_(settings.precision),
        fields_(settings.arrays),
        exchange_(probed_links(settings), settings.precision, fabric_),
        timeline_(device_, 1, Timing::sampled),
        stream_(device_.info().is_gpu() ? borrow_stream(device_.info().cuda_ordinal, settings.stream)
                                        : borrow_thread()),
        queue_(device_.make_queue(Priority::high)) {}

  Box box() const { return split_.box(rank_); }
  Layout layout() const { return Layout::dense(box().grown(ghosts_, ghosts_)); }
  Box interior() const {
    const Box inner = seam::interior(split_, rank_, 0, ghosts_, {1, 1, 1});
    return inner.empty() ? Box{box().low, box().low} : inner;  // Kokkos aborts on bounds that are out of order
  }
  const std::vector<std::string>& notes() const { return notes_; }

  void start(const std::vector<Array>& arrays) {
    require(!is_open_, "finish one exchange before the next starts");
    take(arrays);
    is_open_ = true;
    if (!std::exchange(is_gauged_, true)) gauge();
    if (!std::exchange(is_clock_running_, true)) timeline_.start(*stream_), since_ = timeline_.begin_lap(*stream_);
    queue_->wait(*timeline_.mark(*stream_, book_compute()));
    exchange_.start(round(timeline_));
  }

  void finish() {
    require(std::exchange(is_open_, false), "start an exchange before it finishes");
    book_compute();
    const Timeline::Mark unpacked = exchange_.finish(round(timeline_));
    stream_->wait(*timeline_.mark(*queue_, unpacked));
    timeline_.end_pass(*stream_, nullptr);
    since_ = timeline_.begin_lap(*stream_);
  }

  std::vector<Ledger> ledgers() {
    require(!is_open_, "finish the exchange before asking for the ledgers");
    if (std::exchange(is_clock_running_, false)) book_compute(), timeline_.stop(*stream_);
    std::vector<Ledger> own(split_.parts());
    own[rank_] = timeline_.ledgers().front();
    return exchange_.joined(own);
  }

 private:
  std::vector<Link> probed_links(const HaloSettings& settings) {
    std::vector<Link> links = group_into_links(plan_halo(split_, reaches(settings), 0), split_.parts(), split_.parts(),
                                               settings.transport.value_or(TransportKind::direct));
    notes_ = choose_transports(links, fabric_, {.named = settings.transport, .overlaps = true});
    return links;
  }

  void take(const std::vector<Array>& arrays) {
    const auto covers = [this, needed = layout().box](const Array& array) {
      return array.data != nullptr && array.precision == precision_ && (array.layout.box & needed) == needed;
    };
    require(arrays.size() <= fields_.size() && std::ranges::all_of(arrays, covers),
            "give at most settings.arrays arrays, each of settings.precision and covering layout().box");
    arrays_ = arrays;
    for (std::size_t field = 0; field < fields_.size(); ++field) fields_[field] = field < arrays.size();
  }

  Round round(Timeline& timeline) {
    return {rank_, *queue_, timeline, fields_,
            [this](int /*part*/, int field, Index /*point*/) { return arrays_[field]; }};
  }

  void gauge() {
    Timeline unbooked(device_, 1);
    stream_->synchronize();
    exchange_.gauge(round(unbooked));
    exchange_.forget_traffic();
  }

  Timeline::Mark book_compute() { return since_ = timeline_.lap(*stream_, since_, {Cause::compute}); }

  Fabric fabric_;
  int rank_;
  Device& device_;
  Split split_;
  Index ghosts_;
  Precision precision_;
  std::vector<bool> fields_;  // those that this exchange has
  std::vector<Array> arrays_;
  std::vector<std::string> notes_;
  Exchange exchange_;
  Timeline timeline_;
  Timeline::Mark since_ = nullptr;  // where the code's time was last booked up to
  bool is_open_ = false, is_gauged_ = false, is_clock_running_ = false;
  std::unique_ptr<Queue> stream_, queue_;
};

Halo::Halo(const HaloSettings& settings, const Ranks& ranks) {
  check(settings, ranks);
  const TimeoutScope timeout(settings.timeout);
  state_ = std::make_unique<State>(settings, ranks);
}

Halo::~Halo() = default;

Box Halo::box() const { return state_->box(); }
Layout Halo::layout() const { return state_->layout(); }
Box Halo::interior() const { return state_->interior(); }
const std::vector<std::string>& Halo::notes() const { return state_->notes(); }
void Halo::start(const std::vector<Array>& arrays) { state_->start(arrays); }
void Halo::finish() { state_->finish(); }
std::vector<Ledger> Halo::ledgers() { return state_->ledgers(); }

}  // namespace seam
