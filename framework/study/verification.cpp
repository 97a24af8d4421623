#include "seam/study/verification.hpp"

#include <fmt/format.h>

#include <cstring>
#include <set>

#include "seam/topology/roster.hpp"

namespace seam {
namespace {

/// Walecki's zigzag: 0, 1, n - 1, 2, n - 2, ..., turned by `turn`. Half a circle of turns joins every pair.
Devices zigzag(const Devices& devices, int turn) {
  const auto count = static_cast<int>(devices.size());
  Devices order;
  for (int i = 0; i < count; ++i)
    order.push_back(devices[floor_mod(turn + (i % 2 == 1 ? (i + 1) / 2 : -i / 2), count)]);
  return order;
}

struct Difference {
  std::int64_t place;  // in the whole field
  double found;
};

std::optional<Difference> first_difference_in(const Array& found, const Array& expected) {
  const Box& box = found.layout.box;
  const auto differs = [&](Index point, int count) {
    return std::memcmp(found.address(point), expected.address(point), count * size_of(found.precision)) != 0;
  };
  std::optional<Difference> first;
  for_each(box.row_starts(), [&](Index point) {
    if (first || !differs(point, box.size().x)) return;
    while (!differs(point, 1)) ++point.x;
    first = {expected.layout.offset(point), value_at(found, point)};
  });
  return first;
}

}  // namespace

std::vector<Cut> cuts_to_verify(const Grid& grid, const Options& given, const Devices& devices) {
  const auto count = static_cast<int>(devices.size());
  std::vector<Cut> cuts;
  const auto add = [&](TransportKind transport, Index counts, const Devices& order) {
    constexpr std::array depths{0, 1, 2, 3, 5};  // 0 for auto
    const std::size_t turn = cuts.size();
    Options& options = cuts.emplace_back(Cut{given, order}).options;
    options.transport.emplace(transport);
    options.parts.emplace(counts.product());
    if (!given.split) options.split.emplace({counts.x, counts.y, counts.z});
    if (!given.fuse && depths[turn % depths.size()] > 0) options.fuse.emplace(depths[turn % depths.size()]);
    if (!given.overlap) options.overlap.emplace(turn % 2 == 0);
    if (!given.graphs) options.graphs.emplace(turn % 3 != 0);
  };
  const auto slabs = [&](int parts) { return Index{1, 1, 1}.with(longest_axis(grid.cells), parts); };
  for (const TransportKind transport : given.transport ? std::vector{*given.transport} : transports_among(devices)) {
    for (int turn = 0; turn < (count + 1) / 2; ++turn)
      add(transport, slabs(given.parts.value_or(count)), zigzag(devices, turn));
    if (given.split) continue;
    for (const int parts : given.parts ? std::set{*given.parts} : std::set{std::max(count, 2), std::max(count, 8)})
      for (const Index counts : possible_counts(grid, parts)) add(transport, counts, devices);
  }
  return cuts;
}

Reference::Reference(const Problem& problem, const Devices& devices) {
  const std::shared_ptr<Device>& own = first_local(devices);
  Options options;
  options.executor.emplace(own->info().is_gpu() ? Executor::plain : Executor::kokkos);
  options.graphs.emplace(false);
  Simulation simulation(make_plan(problem, options, {own}));
  simulation.advance(problem.steps);
  for (int field = 0; field < std::ssize(problem.fields); ++field)
    simulation.read(fields_.emplace_back(simulation.room_for(field)));
  traces_ = simulation.time_series().traces;
}

std::string Reference::first_difference(Simulation& simulation) const {
  for (int field = 0; field < std::ssize(fields_); ++field) {
    const Array& expected = fields_[field].own.front().array;
    HostField actual = simulation.room_for(field);
    simulation.read(actual);
    std::vector<Difference> differences;
    for (const HostArray& piece : actual.own)
      if (const auto difference = first_difference_in(piece.array, expected)) differences.push_back(*difference);
    differences = simulation.ranks().gather(differences);
    if (differences.empty()) continue;
    const Difference first = std::ranges::min(differences, {}, &Difference::place);
    const Index point = unravel(first.place, expected.layout.box.size());
    const Plan& plan = simulation.plan();
    int part = 0;
    while (!plan.split.box(part, actual.staggered).contains(point)) ++part;
    return fmt::format("{} at ({}, {}, {}) on {} is {}, and should be {}", actual.name, point.x, point.y, point.z,
                       plan.devices[plan.device_of(part)]->info().label, first.found, value_at(expected, point));
  }
  // Only rank 0 has the traces.
  const auto& traces = simulation.time_series().traces;
  const auto differing =
      simulation.ranks().gather(std::vector{std::ranges::mismatch(traces, traces_).in1 - traces.begin()}).front();
  const PointSettings& points = simulation.plan().problem.points;
  if (differing == points.traces()) return "";
  return fmt::format("{} at receiver {} differs", points.recorded[differing / std::ssize(points.receivers)],
                     differing % std::ssize(points.receivers));
}

}  // namespace seam
