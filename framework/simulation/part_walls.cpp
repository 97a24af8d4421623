#include "seam/simulation/part_walls.hpp"

namespace seam {

std::vector<PartWalls::Face> PartWalls::faces_with_tables(const Plan& plan, int part) {
  const Problem& problem = plan.problem;
  const Layout layout = plan.layout(part);
  std::vector<Face> faces;
  for (int field = 0; field < std::ssize(problem.fields); ++field)
    for (int axis = 0; axis < problem.grid.dims; ++axis)
      for (const int side : {0, 1}) {
        const Formula& formula = problem.fields[field].walls[axis][side].value;
        if (formula.constant() || !layout.box.spans(axis, side * problem.grid.cells[axis])) continue;
        const int steps = formula.depends_on_time() ? plan.fuse : 1;
        const Box points = formula.distinct(layout.box.with(axis, 0, 1));
        if (points.volume() * steps > std::numeric_limits<unsigned>::max())
          formula.origin().refuse(
              "a part's wall would need over 2^32 values a pass; use more parts or a lower run.fuse");
        faces.push_back({field, axis, side, points, steps, points.volume() * size_of(problem.precision)});
      }
  return faces;
}

std::size_t PartWalls::table_bytes(const Plan& plan, int part) {
  std::size_t bytes = 0;
  for (const Face& face : faces_with_tables(plan, part)) bytes += face.steps * face.step_bytes;
  return bytes;
}

PartWalls::PartWalls(const Plan& plan, int part)
    : problem_(plan.problem), kernels_(plan.devices[plan.device_of(part)]->kernels()) {
  Device& device = *plan.devices[plan.device_of(part)];
  uploaded_ = device.make_event();
  for (const Face& face : faces_with_tables(plan, part))
    tables_.push_back(
        {face, device.allocate_host(face.steps * face.step_bytes), device.allocate(face.steps * face.step_bytes)});
}

void PartWalls::prepare(Queue& queue, std::int64_t first, int count) {
  if (first == first_ && count <= count_) return;
  const bool is_first_time = count_ == 0;
  const auto is_stale = [&](const Table& table) {
    return is_first_time || setting(table.face).value.depends_on_time();
  };
  first_ = first, count_ = count;
  if (std::none_of(tables_.begin(), tables_.end(), is_stale)) return;

  uploaded_->synchronize();
  for (const Table& table : tables_) {
    if (!is_stale(table)) continue;
    const Face& face = table.face;
    const int steps = std::min(count, face.steps);
    std::vector<Formula::Target> targets;
    targets.reserve(steps);
    for (int i = 0; i < steps; ++i)
      targets.push_back({{table.on_host.get() + i * face.step_bytes, Layout::dense(face.points), problem_.precision},
                         {problem_.grid, problem_.fields[face.field].staggered,
                          static_cast<double>(first + i) * problem_.dt, face.axis, face.side}});
    setting(face).value.fill(targets, term_per_value(setting(face), face.axis));
    queue.run([this, &table, steps](Stream stream) {
      kernels_.copy_bytes(table.on_device.get(), table.on_host.get(), steps * table.face.step_bytes, stream);
    });
  }
  queue.record(*uploaded_);
}

Walls<double> PartWalls::of(int field, std::int64_t step) const {
  Walls<double> walls;
  for (int axis = 0; axis < 3; ++axis)
    for (const int side : {0, 1}) {
      const WallSetting& wall = problem_.fields[field].walls[axis][side];
      walls[axis][side] = {wall.odd ? -1.0 : 1.0, term_per_value(wall, axis) * wall.value.constant().value_or(0), {}};
    }
  for (const Table& table : tables_) {
    const Face& face = table.face;
    if (face.field != field) continue;
    const int skipped = face.steps > 1 ? static_cast<int>(step - first_) : 0;
    walls[face.axis][face.side].table = WallTable::over(table.on_device.get() + skipped * face.step_bytes, face.points,
                                                        face.axis, std::min(count_, face.steps) - skipped);
  }
  return walls;
}

}  // namespace seam
