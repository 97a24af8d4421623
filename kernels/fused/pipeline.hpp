// When each stage runs, and how long each value must be kept. All of it is worked out at compile time.
//
// A block sweeps its tile along the last axis, a plane an iteration. Level 0 is what it loads; level l is the l-th
// stage that it runs. A level trails the one before, so that the planes it reads are already in registers:
//
//                      plane:   p-3   p-2   p-1    p
//     level 0 (loaded)                 o     o     X <- from memory       X  made in this iteration
//                                       \    |    /                       o  kept from an earlier one
//     level 1 (step 1)           o     o     X
//                                 \    |    /
//     level 2 (step 2)                 X -> to memory
#pragma once

#include <array>
#include <span>
#include <utility>

#include "seam/kernels/stages.hpp"

namespace seam::fused {

constexpr int max_levels = 16;

/// What the pipeline needs to know of a use.
struct Demand {
  Role role = Role::read;
  int stage = 0, field = 0;
  Index below, above;
  int lead = 0;  // how many planes ahead of the stage its source must be
};

template <std::size_t Count>
constexpr std::array<Demand, Count> demands_of(const std::array<Use, Count>& uses, int dims) {
  std::array<Demand, Count> demands{};
  for (std::size_t i = 0; i < Count; ++i) {
    const Use& use = uses[i];
    demands[i] = {use.role, use.stage, use.slot, use.footprint.below, use.footprint.above};
    // What comes from another warp is passed on an iteration early, so that one barrier serves all levels.
    use.footprint.for_each_offset([&](Index offset) {
      const bool crosses_warps = dims == 3 && offset.y != 0;
      demands[i].lead = std::max(demands[i].lead, offset[dims - 1] + (crosses_warps ? 1 : 0));
    });
  }
  return demands;
}

/// The recent planes of one field at one level, held in registers.
struct History {
  int lag = 0;     // the newest plane is this far behind the sweep
  int planes = 0;  // how many are kept; 0 if the level does not make this field
  int first = 0;   // its place among the planes of all histories
};

struct Level {
  int lag = 0;
  std::array<int, max_fields> source{};  // the level whose version of each field it reads
  std::array<History, max_fields> made{};
};

struct Pipeline {
  std::array<Level, max_levels + 2> levels{};  // the one after the last has only `source`
  Index below, above;                          // the rim of a tile that its neighbours' values spoil
  int max_lag = 0;
  int max_planes = 1;   // in one history
  int all_planes = 0;   // in all histories
  int kept_planes = 0;  // of those, from one iteration to the next

  /// How old the plane is that `level` reads `ahead` planes beyond its own.
  constexpr int age(int level, int field, int ahead) const {
    return levels[level].lag - ahead - levels[levels[level].source[field]].made[field].lag;
  }
};

constexpr Pipeline plan_pipeline(std::span<const Demand> demands, int stages, int repeats, int dims) {
  Pipeline plan;
  const int count = stages * repeats;
  const auto for_each_demand = [&](int level, Role role, auto&& visit) {
    for (const Demand& demand : demands)
      if (demand.stage == (level - 1) % stages && demand.role == role) visit(demand);
  };

  std::array<Box, max_levels + 1> spoilt{};  // `low` and `high` are widths
  for (int l = 1; l <= count; ++l) {
    Level& level = plan.levels[l];
    for_each_demand(l, Role::read, [&](const Demand& read) {
      const int source = level.source[read.field];
      level.lag = std::max(level.lag, plan.levels[source].lag + read.lead);
      spoilt[l] = {max(spoilt[l].low, spoilt[source].low + read.below),
                   max(spoilt[l].high, spoilt[source].high + read.above)};
    });
    plan.levels[l + 1].source = level.source;
    for_each_demand(l, Role::write, [&](const Demand& write) {
      level.made[write.field] = {level.lag, 1};
      plan.levels[l + 1].source[write.field] = l;
    });
    plan.below = max(plan.below, spoilt[l].low), plan.above = max(plan.above, spoilt[l].high);
    plan.max_lag = std::max(plan.max_lag, level.lag);
  }

  // Each field is loaded as late as its readers allow.
  for (int l = 1; l <= count; ++l)
    for_each_demand(l, Role::read, [&](const Demand& read) {
      if (plan.levels[l].source[read.field] != 0) return;
      History& loaded = plan.levels[0].made[read.field];
      const int latest = plan.levels[l].lag - read.lead;
      loaded = {loaded.planes == 0 ? latest : std::min(loaded.lag, latest), 1};
    });

  for (int l = 1; l <= count; ++l)
    for_each_demand(l, Role::read, [&](const Demand& read) {
      History& history = plan.levels[plan.levels[l].source[read.field]].made[read.field];
      const int planes = std::max(history.planes, plan.age(l, read.field, -read.below[dims - 1]) + 1);
      plan.kept_planes += planes - history.planes;
      plan.max_planes = std::max(plan.max_planes, planes);
      history.planes = planes;
    });
  for (Level& level : std::span(plan.levels).first(count + 1))
    for (History& history : level.made)
      history.first = std::exchange(plan.all_planes, plan.all_planes + history.planes);
  return plan;
}

}  // namespace seam::fused
