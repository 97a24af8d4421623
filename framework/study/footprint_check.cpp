// Cells on a sparse lattice are watched, while all points outside their footprints are spoilt:
//
//     # # # # # # # # # # #      o  a watched cell, whose result must not change
//     # # . # # # # # . # #      .  its footprint
//     # . o . # # # . o . #      #  spoilt
//     # # . # # # # # . # #
#include "seam/study/footprint_check.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <random>

#include "seam/io/host_field.hpp"
#include "seam/kernels/stages.hpp"
#include "seam/simulation/words.hpp"

namespace seam {
namespace {

/// Reads that go this far stay within the trial's memory, and short of the next watched cell's footprint.
constexpr int reach = 2 * max_radius, period = reach + max_radius + 1;
constexpr int window = 2 * period;  // cells along each axis
constexpr double untouched = -7.0 / (1 << 20);

void assign(const Array& array, Index point, double value) {
  with_real(array.precision, [&]<class Real>(Real /*zero*/) { array.at<Real>(point) = static_cast<Real>(value); });
}

/// One hand-written stage on one box, with memory of its own.
class KernelTrial {
 public:
  KernelTrial(const Problem& problem, const Chain& chain, Device& device, const Box& box, double least_value)
      : problem_(problem), chain_(chain), device_(device), box_(box), queue_(device.make_queue(Priority::normal)) {
    layout_ = Layout::padded(box, {reach, reach, problem.grid.dims == 3 ? reach : 0}, problem.precision);
    std::mt19937 random(1);  // NOLINT(cert-msc*)
    std::uniform_real_distribution<double> values(least_value, 1);
    for (int field = 0; field < count_fields(chain.uses); ++field) {
      const Array& clean = clean_.emplace_back(layout_.box, problem.precision).array;
      for_each(layout_.box, [&](Index point) { assign(clean, point, values(random)); });
      from_.push_back(device.allocate(bytes())), to_.push_back(device.allocate(bytes()));
      send(clean, from_.back());
    }
    const ScalarCell scalar{0.5};
    scalar_ = copy_to(device, *queue_, std::as_bytes(std::span(&scalar, 1)));
    device.make_current();
    kernel().load();
    expected_ = run();
  }

  std::string stray_write() const {
    std::string found;
    for (const auto& [name, result] : expected_)
      for_each(layout_.box, [&, name = name, &array = result.array](Index point) {
        if (!found.empty() || (value_at(array, point) != untouched) == box_.contains(point)) return;
        found = fmt::format("{} {} at {}; it must write each point of call.box() and no other",
                            box_.contains(point) ? "does not write" : "writes", name, text_of(point));
      });
    return found;
  }

  std::string stray_read(const Use& use, Index shift, double poison) {
    const Box cells = box_ & problem_.grid.points();
    std::vector<Index> watched;
    std::vector<bool> is_spared(layout_.box.volume());
    for_each({{}, ceil_div(cells.size(), {period, period, period})}, [&](Index at) {
      const Index cell = cells.low + min(shift, cells.size() - Index{1, 1, 1}) + at * Index{period, period, period};
      if (!cells.contains(cell)) return;
      watched.push_back(cell);
      use.declared.for_each_offset([&](Index offset) { is_spared[layout_.offset(cell + offset)] = true; });
    });
    const auto point_at = [&](std::int64_t n) { return layout_.box.low + unravel(n, layout_.box.size()); };
    const auto first_changed = [&](std::int64_t spoilt_points) {
      const HostArray spoilt(layout_.box, problem_.precision);
      std::memcpy(spoilt.array.data, clean_[use.slot].array.data, bytes());
      for (std::int64_t n = 0; n < spoilt_points; ++n)
        if (!is_spared[n]) assign(spoilt.array, point_at(n), poison);
      send(spoilt.array, from_[use.slot]);
      const Results results = run();
      send(clean_[use.slot].array, from_[use.slot]);
      return std::ranges::find_if(watched, [&](Index cell) { return differ(results, cell); });
    };

    std::int64_t harmless = 0;
    std::int64_t harmful = layout_.box.volume();
    if (first_changed(harmful) == watched.end()) return "";
    while (harmful - harmless > 1) {
      const std::int64_t middle = (harmless + harmful) / 2;
      (first_changed(middle) == watched.end() ? harmless : harmful) = middle;
    }
    const auto cell = first_changed(harmful);
    if (cell == watched.end()) return fmt::format("gives other results each time for the same {}", use.id.name);
    return fmt::format("reads {} at the offset {} from cell {}, outside its footprint; widen its seam::Read",
                       use.id.name, text_of(point_at(harmless) - *cell), text_of(*cell));
  }

 private:
  using Results = std::map<std::string_view, HostArray>;

  const StageKernel& kernel() const { return (device_.info().is_gpu() ? chain_.plain : chain_.kokkos).front(); }
  std::size_t bytes() const { return layout_.box.volume() * size_of(problem_.precision); }
  std::string text_of(Index point) const {
    return fmt::format("({})", fmt::join(as_list(point, problem_.grid.dims), ", "));
  }
  void send(const Array& array, const Buffer& to) { copy_and_wait(device_, *queue_, to.get(), array.data, bytes()); }

  bool differ(const Results& results, Index cell) const {
    return std::ranges::any_of(expected_, [&](const auto& entry) {
      return std::memcmp(entry.second.array.address(cell), results.at(entry.first).array.address(cell),
                         size_of(problem_.precision)) != 0;
    });
  }

  Results run() {
    Launch launch{{}, {}, std::vector<void*>(chain_.uses.size(), scalar_.get()), &stream_state_};
    launch.frame.grid = problem_.grid, launch.frame.layout = layout_, launch.frame.box = box_;
    for (std::size_t field = 0; field < from_.size(); ++field)
      launch.fields.push_back({from_[field].get(), to_[field].get(), 0, {}});
    Results results;
    for (const Use& use : chain_.uses) {
      if (use.role != Role::write) continue;
      const Array& array = results.try_emplace(use.id.name, layout_.box, problem_.precision).first->second.array;
      for_each(layout_.box, [&](Index point) { assign(array, point, untouched); });
      send(array, to_[use.slot]);
    }
    queue_->run([&](Stream stream) { kernel().launch(launch, stream); });
    for (const Use& use : chain_.uses)
      if (use.role == Role::write)
        copy_and_wait(device_, *queue_, results.at(use.id.name).array.data, to_[use.slot].get(), bytes());
    queue_->synchronize();
    return results;
  }

  const Problem& problem_;
  const Chain& chain_;
  Device& device_;
  Box box_;
  Layout layout_;
  std::vector<HostArray> clean_;  // by field
  std::vector<Buffer> from_, to_;
  Buffer scalar_;
  std::unique_ptr<Queue> queue_;
  std::shared_ptr<void> stream_state_;
  Results expected_;
};

/// NaN is lost in a comparison or a limiter, which the other poisons pass.
std::string first_fault(KernelTrial& trial, const Chain& chain) {
  std::string found = trial.stray_write();
  for (const Use& use : chain.uses)
    for (const Index shift : {Index{0, 0, 0}, Index{3, 6, 9}, Index{period - 1, period - 1, period - 1}})
      for (const double poison : {std::nan(""), 1e3, -1e3})
        if (found.empty() && use.role == Role::read) found = trial.stray_read(use, shift, poison);
  return found;
}

}  // namespace

std::string first_broken_promise(const Problem& problem, Device& device) {
  const Box points = problem.grid.points(problem.staggered());
  const Index size{window, window, window};
  std::string found;
  problem.for_each_chain([&](const Chain& chain, std::int64_t /*times*/) {
    // Some kernels need positive values, and others read upwind by their sign.
    for (const Box& corner : {Box{{}, size}, Box{problem.grid.cells - size, points.high}})
      for (const double least_value : {0.5, -1.0}) {
        if (!chain.is_hand_written || !found.empty()) return;
        KernelTrial trial(problem, chain, device, corner & points, least_value);
        found = first_fault(trial, chain);
      }
  });
  return found.empty() ? "" : "a hand-written stage " + found;
}

}  // namespace seam
