// The size of a block and the depth of its pipeline, chosen at compile time from estimates of registers and speed.
#pragma once

#include "seam/kernels/fused/relay.hpp"
#include "seam/kernels/fused/window.hpp"
#include "seam/kernels/reducer.hpp"
#include "seam/kernels/tile_shape.hpp"

namespace seam::fused {

struct Shape {
  int patch_x = 0, patch_y = 0;  // the cells of each plane that a thread updates
  int warps = 0;
  int repeats = 0;  // of one leg; 0 if nothing fits
  bool is_relay = false;

  constexpr Index patch() const { return {patch_x, patch_y, 1}; }
  constexpr Index tile() const { return {warp_size * patch_x, warps * patch_y, 1}; }
  constexpr int threads() const { return warp_size * warps; }
  constexpr int most_legs() const { return is_relay ? max_legs : 1; }

  friend constexpr bool operator==(const Shape&, const Shape&) = default;
};

/// Numbers that a thread loads or stores at once.
constexpr int vector_size(const Shape& shape, int real_bytes) { return std::min(shape.patch_x, 16 / real_bytes); }

/// Its rim along x is of whole vectors. Narrow tiles meet between memory sectors, so that each is written whole.
constexpr TileShape tile_of(const Shape& shape, Index leg_below, Index leg_above, int legs, int real_bytes, int dims) {
  const auto rim = [&](Index of_a_leg) {
    return of_a_leg.with(0, round_up(of_a_leg.x * legs, vector_size(shape, real_bytes))).with(dims - 1, 0);
  };
  const Index below = rim(leg_below);
  const int sector = shape.is_relay ? 1 : points_in_a_sector(static_cast<Precision>(real_bytes));
  Index useful = max(shape.tile() - below - rim(leg_above), {});
  if (shape.repeats == 1 && shape.patch_x > 1) useful.x -= useful.x % sector;
  return {useful, below, shape.tile() - below - useful, sector};
}

/// The fields that pass through trays: those that are read before any level has made them, or handed on.
constexpr List<int, max_fields> trayed_fields(const Pipeline& pipeline, const Relay& relay) {
  List<int, max_fields> fields;
  for (int field = 0; field < max_fields; ++field)
    if (pipeline.levels[0].made[field].planes > 0 || relay.delays[field] > 0) fields.push(field);
  return fields;
}

/// The threads that stand at each end of the shared rows, so that the outer warps read within bounds.
constexpr int guard_threads(const Shape& shape) { return warp_size * ceil_div(max_radius, shape.patch_y); }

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
    Shape best;
    double fastest = 0;
    for (const auto& [shape, below, above, shared_bytes] : estimates)
      for (int legs = shape.is_relay ? 2 : 1; shape.repeats > 0 && legs <= shape.most_legs(); legs *= 2) {
        const int blocks = shared_limit / (shared_bytes * (shape.is_relay ? legs + 1 : 1));
        const double occupancy = std::min(1.0, blocks * legs * shape.warps / (shape.is_relay ? 8.0 : 1.0));
        const double speed = occupancy * legs * shape.repeats / cost(shape, below, above, legs);
        if (legs * shape.repeats <= repeat_limit && speed > fastest) best = shape, fastest = speed;
      }
    return best;
  }

  /// Of a pass, in units of the time to stream a cell through memory. The rim is read and computed, and not written.
  /// `below` and `above` are the pipeline's.
  static constexpr double cost(const Shape& shape, Index below, Index above, int legs) {
    const auto useful = static_cast<double>(tile_of(shape, below, above, legs, real_bytes, dims).useful.product());
    if (useful == 0) return HUGE_VAL;
    const double waste = static_cast<double>(shape.tile().product()) / useful;
    const bool has_short_rows = dims == 3 && shape.tile().x * real_bytes <= 128;
    const double memory = (1 + waste) / 2 * (has_short_rows ? 1.4 : 1);
    const double arithmetic = (dims == 3 ? 0.12 * std::max(1.0, passed_per_result / 8) : 0.05) *
                              (1 + 2.0 / static_cast<double>(shape.patch().product())) * legs * shape.repeats * waste;
    // A multiprocessor that holds several blocks computes in one while another waits.
    return std::max(memory, arithmetic) + (dims == 3 ? 1 : 0.4) * std::min(memory, arithmetic);
  }

  /// How many blocks a multiprocessor's registers hold, for the compiler to budget with.
  static constexpr int resident_blocks(const Shape& shape) {
    return std::max(1, 8 / (shape.warps * shape.most_legs()));
  }

 private:
  /// Of a shape for which the registers suffice.
  struct Estimate {
    Shape shape;
    Index below, above;
    int shared_bytes = 0;  // in a relay, of one inbox
  };

  /// Values from other threads. Where there are many, passing them on takes longer than the arithmetic.
  static constexpr double passed_per_result = [] {
    double passed = 0;
    for (const Use& use : Stages::uses)
      use.footprint.for_each_offset([&](Index offset) { passed += offset.with(dims - 1, 0) != Index{} ? 1 : 0; });
    return passed / std::max(1, count_uses(Stages::uses, Role::write));
  }();

  static constexpr int wide = 16 / real_bytes;
  static constexpr auto blocks = [] {
    constexpr auto relay = [](int patch_x) { return Shape{patch_x, 1, 1, 0, true}; };
    if constexpr (dims == 2)
      return std::array{relay(5 * wide), relay(3 * wide),   relay(2 * wide), relay(wide),
                        relay(2),        Shape{wide, 1, 1}, Shape{2, 1, 1},  Shape{1, 1, 1}};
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
    const int budget = std::min(255, 65536 / (shape.threads() * shape.most_legs() * resident_blocks(shape)) / 8 * 8);
    // Addresses, walls and overlapping levels take the last quarter.
    if (registers > budget * 3 / 4 || (shape.is_relay && Stages::reduces)) return {};

    const Relay relay = shape.is_relay ? plan_relay(plan, shape.repeats * Stages::count) : Relay{};
    const int vectors = relay.trays * trayed_fields(plan, relay).size * shape.patch_y * shape.threads() +
                        (rows == 0 ? 0 : 2 * (rows * shape.repeats * shape.threads() + 2 * guard_threads(shape)));
    const int padded = shape.patch_x == 2 * wide ? vectors + vectors / 8 : vectors;
    return {shape, plan.below, plan.above, padded * shape.patch_x * real_bytes};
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
        Shape shape = blocks[b];
        shape.repeats = repeats;
        const Estimate candidate = estimate(shape, plan, rows[b]);
        if (candidate.shape.repeats > 0) list[count++] = candidate;
      }
      if (count == before) break;
    }
    return list;
  }();
};

}  // namespace seam::fused
