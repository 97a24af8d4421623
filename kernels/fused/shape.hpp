// The size of a block and the depth of its pipeline, chosen at compile time from estimates of registers and speed.
#pragma once

#include "seam/kernels/fused/pipeline.hpp"
#include "seam/kernels/fused/window.hpp"
#include "seam/kernels/reducer.hpp"

namespace seam::fused {

constexpr int planes_in_flight = 3;  // from memory to shared memory

struct Shape {
  int patch_x = 0, patch_y = 0;  // the cells of each plane that a thread updates
  int warps = 0;
  int repeats = 0;  // 0 if nothing fits

  constexpr Index patch() const { return {patch_x, patch_y, 1}; }
  constexpr Index tile() const { return {warp_size * patch_x, warps * patch_y, 1}; }
  constexpr int threads() const { return warp_size * warps; }

  friend constexpr bool operator==(const Shape&, const Shape&) = default;
};

/// Numbers that a thread loads or stores at once.
constexpr int vector_size(const Shape& shape, int real_bytes) { return std::min(shape.patch_x, 16 / real_bytes); }

/// The points of a tile that come out right, relative to its first, with x cut to whole vectors.
constexpr Box useful_box(const Shape& shape, const Pipeline& pipeline, int real_bytes, int dims) {
  const int vector = vector_size(shape, real_bytes);
  Box box = Box{{}, shape.tile()}.grown(-pipeline.below, -pipeline.above).with(dims - 1, 0, 1);
  return box.with(0, round_up(box.low.x, vector), box.high.x / vector * vector);
}

/// The threads that stand at each end of the shared rows, so that the outer warps read within bounds.
constexpr int guard_threads(const Shape& shape) { return warp_size * (ceil_div(max_radius, shape.patch_y) + 1); }

template <class Stages>
struct Shapes {
  static constexpr int dims = Stages::dims;
  static constexpr int real_bytes = sizeof(typename Stages::Real);
  static constexpr auto demands = demands_of(Stages::uses, dims);
  /// A deep pipeline that writes several fields is bound by arithmetic, to which more repeats only add a wider rim.
  static constexpr int useful_repeats = Stages::reduces                             ? 1
                                        : count_uses(Stages::uses, Role::write) > 1 ? 8
                                                                                    : max_levels;
  static constexpr int max_repeats = std::min(useful_repeats, max_levels / Stages::count);

  template <int Repeats>
  static constexpr Pipeline pipeline = plan_pipeline(demands, Stages::count, Repeats, dims);

  /// The shared rows that the first `uses` uses need in one repeat.
  static constexpr int rows_before(int uses, Index patch) {
    int rows = 0;
    for (int u = 0; u < uses; ++u) rows += shared_rows(Stages::uses[u].footprint, patch, dims).size;
    return rows;
  }

  /// The fastest shape within these limits.
  static constexpr Shape best(int repeat_limit, int shared_limit) {
    Estimate best;
    for (const Estimate& estimate : estimates)
      if (estimate.shape.repeats <= repeat_limit && estimate.shared_bytes <= shared_limit &&
          estimate.speed > best.speed)
        best = estimate;
    return best.shape;
  }

  /// How many blocks a multiprocessor's registers hold, for the compiler to budget with.
  static constexpr int resident_blocks(const Shape& shape) { return std::max(1, 8 / shape.warps); }

 private:
  struct Estimate {
    Shape shape;
    int shared_bytes = 0;
    double speed = 0;  // 0 if the registers do not suffice
  };

  static constexpr int wide = 16 / real_bytes;
  static constexpr auto blocks = [] {
    if constexpr (dims == 2)
      return std::array{Shape{4, 1, 1}, Shape{2, 1, 1}, Shape{1, 1, 1}};
    else
      return std::array{Shape{wide, 4, 8}, Shape{wide, 3, 8}, Shape{wide, 2, 8}, Shape{2, 4, 8}, Shape{2, 3, 8},
                        Shape{2, 2, 16},   Shape{2, 2, 8},    Shape{1, 2, 8},    Shape{2, 1, 8}};
  }();

  /// Numbers that the busiest stage holds besides the histories: its windows' rims and its results.
  static constexpr int working_set(Index patch) {
    std::array<int, Stages::count> numbers{};
    for (const Demand& demand : demands) {
      if (demand.role > Role::write) continue;
      const Index rim = demand.below + demand.above;
      numbers[demand.stage] += demand.role == Role::read ? rim.x * patch.y + (dims == 3 ? rim.y * patch.x : 0) : 0;
      numbers[demand.stage] += patch.x * patch.y;
    }
    return *std::max_element(numbers.begin(), numbers.end());
  }

  static constexpr Estimate estimate(const Shape& shape, const Pipeline& plan, int rows) {
    const int cells = shape.patch_x * shape.patch_y;
    int loaded = 0;
    for (const History& history : plan.levels[0].made) loaded += history.planes > 0 ? 1 : 0;
    // No barrier keeps the levels of a 2D pipeline apart, and with many fields their overlap takes registers.
    const int crowding = dims == 2 ? 5 * std::max(0, loaded - 3) : 0;
    const int registers = (plan.kept_planes * cells + working_set(shape.patch())) * real_bytes / 4 + crowding;
    const int budget = std::min(255, 65536 / (shape.threads() * resident_blocks(shape)) / 8 * 8);
    const Box useful = useful_box(shape, plan, real_bytes, dims);
    // Addresses, walls and overlapping levels take the last quarter.
    if (registers > budget * 3 / 4 || useful.empty()) return {shape};

    const int vectors = planes_in_flight * loaded * shape.patch_y * shape.threads() +
                        (rows == 0 ? 0 : 2 * (rows * shape.repeats * shape.threads() + 2 * guard_threads(shape)));

    // In units of the time to stream a cell through memory. The rim is read and computed, and not written.
    const double waste = static_cast<double>(shape.tile().product()) / static_cast<double>(useful.volume());
    const bool has_short_rows = dims == 3 && shape.tile().x * real_bytes <= 128;
    const double memory = (1 + waste) / 2 * (has_short_rows ? 1.4 : 1);
    const double arithmetic = (dims == 3 ? 0.12 : 0.04) * (1 + 2.0 / cells) * shape.repeats * waste;
    return {shape, vectors * shape.patch_x * real_bytes, shape.repeats / (memory + arithmetic)};
  }

  static constexpr auto estimates = [] {
    std::array<int, blocks.size()> rows{};
    for (std::size_t b = 0; b < blocks.size(); ++b) rows[b] = rows_before(Stages::use_count, blocks[b].patch());
    std::array<Estimate, blocks.size() * max_levels> list{};
    std::size_t count = 0;
    for (int repeats = 1; repeats <= max_repeats; ++repeats) {
      const Pipeline plan = plan_pipeline(demands, Stages::count, repeats, dims);
      const std::size_t before = count;
      for (std::size_t b = 0; b < blocks.size(); ++b) {
        const Estimate candidate =
            estimate({blocks[b].patch_x, blocks[b].patch_y, blocks[b].warps, repeats}, plan, rows[b]);
        if (candidate.speed > 0) list[count++] = candidate;
      }
      if (count == before) break;
    }
    return list;
  }();
};

}  // namespace seam::fused
