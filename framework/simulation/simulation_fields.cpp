// How the host gets at a simulation's fields.
#include <fmt/ranges.h>

#include <numeric>

#include "seam/simulation/simulation.hpp"
#include "seam/simulation/words.hpp"
#include "seam/simulation/worker.hpp"

namespace seam {
namespace {

bool reads(const Sequence& body, std::string_view field) {
  bool is_read = false;
  for_each_chain(body, 1, [&](const Chain& chain, std::int64_t /*times*/) {
    for (const Use& use : chain.uses) is_read |= use.role == Role::read && use.id.name == field;
  });
  return is_read;
}

}  // namespace

Digest Simulation::digest() {
  refresh();
  std::vector<int> fields(plan_.problem.fields.size());
  std::iota(fields.begin(), fields.end(), 0);
  return digest_of(fields);
}

Digest Simulation::digest_of(std::span<const int> fields) {
  std::vector<Digest> shares(plan_.devices.size());
  on_each_device([&](Worker& worker, int device) { shares[device] = worker.digest(fields, step_); });
  Digest total;
  for (const Digest& share : shares) total += share;
  return ranks().sum(std::vector{total}).front();
}

std::string Simulation::find_not_finite() {
  catch_up();
  const Problem& problem = plan_.problem;
  std::vector<int> fields;
  for (int field = 0; field < std::ssize(problem.fields); ++field)
    if (!problem.is_constant(field)) fields.push_back(field);
  const auto count = static_cast<std::int64_t>(digest_of(fields).not_finite);
  if (count == 0) return "";

  const int field = *std::ranges::find_if(fields, [&](int one) { return digest_of({&one, 1}).not_finite > 0; });
  const Index point = first_not_finite(field);
  const Grid& grid = problem.grid;
  std::vector<double> position(grid.dims);
  for (int axis = 0; axis < grid.dims; ++axis)
    position[axis] = grid.position(axis, point[axis], problem.fields[field].staggered);
  return fmt::format(
      "{} is not finite in cell ({}), at position ({:g}){}", problem.fields[field].name,
      fmt::join(as_list(point, grid.dims), ", "), fmt::join(position, ", "),
      count > 1 ? fmt::format("; {} not either", counted(count - 1, "other value") + (count == 2 ? " is" : " are"))
                : "");
}

Index Simulation::first_not_finite(int field) {
  const auto in_order = [](Index point) { return std::array{point.z, point.y, point.x}; };
  std::vector<Index> found;
  const auto search = [&](const PartField& part) {
    const std::size_t before = found.size();
    for (const Box& chunk : chunks(part.box, 1 << 16))
      if (found.size() == before)
        for_each(chunk, [&](Index point) {
          if (found.size() == before && !std::isfinite(value_at(part.array, point))) found.push_back(point);
        });
  };
  for (const auto& [device, worker] : workers_) worker->visit(field, step_, {.call = search});
  return std::ranges::min(ranks().gather(found), {}, in_order);
}

HostField Simulation::room_for(int field) const {
  return room_for(field, plan_.problem.grid.points(plan_.problem.fields.at(field).staggered));
}

std::vector<HostField> Simulation::room_for_layers(int field) const {
  const Problem& problem = plan_.problem;
  std::vector<HostField> layers;
  for (const Box& box : problem.pieces_of(field, problem.grid.points(problem.fields[field].staggered)))
    layers.emplace_back(room_for(field, box)).layer = box.low == Index{} ? "low" : "high";
  return layers;
}

HostField Simulation::room_for(int field, const Box& points) const {
  const FieldSetting& setting = plan_.problem.fields[field];
  std::vector<HostField::Piece> pieces;
  if (!ranks().are_several()) pieces.push_back({0, points});
  for (int part = 0; part < plan_.split.parts() && ranks().are_several(); ++part)
    if (const Box box = plan_.split.box(part, setting.staggered) & points; !box.empty())
      pieces.push_back({plan_.devices[plan_.device_of(part)]->info().rank, box});
  return {setting.name, setting.staggered, points, plan_.problem.precision, std::move(pieces), ranks()};
}

void Simulation::read(HostField& target) {
  refresh();
  const int field = plan_.problem.field_named(target.name);
  if (plan_.problem.fields[field].region != everywhere)
    for (const HostArray& piece : target.own)
      std::fill_n(piece.array.data, piece.array.layout.box.volume() * size_of(target.precision), std::byte{});
  on_each_device([&](Worker& worker, int /*device*/) {
    for (const HostArray& piece : target.own) worker.download(field, step_, piece.array);
  });
}

void Simulation::visit(int field, const FieldVisit& visit) {
  visit.writes ? open_for_writing(field) : refresh();
  for (const auto& [device, worker] : workers_) worker->visit(field, step_, visit);
}

void Simulation::open_for_writing(int field) {
  const Problem& problem = plan_.problem;
  // The start has derived other fields from the initial state, and may have changed that, so it is taken back.
  if (step_ == 0 && !was_written_ && !problem.start.empty()) {
    on_each_device([](Worker& worker, int /*device*/) { worker.load(); });
    owed_ = Owed::start;
  }
  if (owed_ != Owed::start) {
    const std::string& name = problem.fields[field].name;
    if (!reads(problem.step, name) && !reads(problem.output, name))
      throw InputError(fmt::format("no step reads {}, so write it only at step 0, before any field is read", name));
    refresh();
    owed_ = Owed::ghosts;
  }
  was_written_ = true, is_fresh_ = false;
}

}  // namespace seam
