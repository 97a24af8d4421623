// How planes reach a thread and leave it. They are loaded a few iterations early, into a ring of trays.
#pragma once

#include "seam/kernels/fused/tile.hpp"

namespace seam::fused {

/// `Near` has the axes whose layers' fields are carried.
template <class Plan, class Gpu>
class Traffic {
 public:
  using Stages = typename Plan::Stages;
  using Patch = typename Plan::Patch;
  using Inbox = std::array<std::array<Tray<Plan>, Plan::trayed.size>, Plan::relay.trays>;

  /// In a relay the next leg's inbox follows this one, and after the last leg's comes one for what goes to memory.
  SEAM_DEVICE Traffic(const Arguments<Stages>& arguments, const Tile<Plan, Gpu>& tile, Inbox* inbox, int thread)
      : arguments_(arguments), tile_(tile), inbox_(inbox), thread_(thread) {}

  SEAM_DEVICE const Tile<Plan, Gpu>& tile() const { return tile_; }

  SEAM_DEVICE void begin() {
    SEAM_UNROLL
    for (int tray = 0; tray < trays; ++tray) start_loads<all_axes>(tray, tray);
    if constexpr (Plan::is_relay) Gpu::template await_copy_groups<trays - 1>(), Gpu::sync_block();
  }
  SEAM_DEVICE static void end() { Gpu::template await_copy_groups<0>(); }

  /// Fills `patch_of(field)` for each field that is loaded.
  template <Axes Near, class PatchOf>
  SEAM_DEVICE void receive(PatchOf&& patch_of) {
    if constexpr (!Plan::is_relay) Gpu::template await_copy_groups<trays - 1>();
    for_each_trayed<Near>([&](auto field, int place) SEAM_INLINED {
      if constexpr (is_loaded<field>) (*inbox_)[tray_][place].take(thread_, patch_of(field));
    });
  }

  /// Once what was received has been used. Outside a relay no other thread reads it, so no barrier is needed.
  template <Axes Near>
  SEAM_DEVICE void refill() {
    if constexpr (!Plan::is_relay) start_loads<Near>(trays, tray_);
  }

  template <int Field>
  SEAM_DEVICE void send(const Patch& patch, int lag) {
    if constexpr (Plan::is_relay) {
      constexpr int place = Plan::trayed.find(Field);
      outgoing<Field>(place).put(thread_, patch);
      lags_[place] = lag;
    } else {
      store<Field>(lag, [&](int v) SEAM_INLINED { return Plan::vector_of(patch, v); });
    }
  }

  /// Ends an iteration. A relay's first and last legs deal with memory here, where a branch parts no levels.
  template <Axes Near>
  SEAM_DEVICE void turn() {
    if constexpr (Plan::is_relay) {
      Gpu::template await_copy_groups<trays - 2>();
      Gpu::sync_block();
      start_loads<Near>(trays, tray_);
      if (tile_.is_last_leg()) store_outgoing<Near>();
    }
    tray_ = tray_after(1);
    tile_.advance();
  }

 private:
  static constexpr int trays = Plan::relay.trays;
  template <int Field>
  static constexpr bool is_loaded = Plan::pipeline.levels[0].made[Field].planes > 0;
  template <int Field>
  static constexpr int delay = Plan::relay.delays[Field];

  template <Axes Near, class Body>
  SEAM_DEVICE static void for_each_trayed(Body&& body) {
    static_for<Plan::trayed.size>([&](auto place) SEAM_INLINED {
      constexpr int field = Plan::trayed.items[place];
      if constexpr (Plan::template carries<Near, field>) body(std::integral_constant<int, field>{}, place);
    });
  }

  SEAM_DEVICE int tray_after(int iterations) const {
    return tray_ + iterations - (tray_ + iterations < trays ? 0 : trays);
  }
  template <int Field>
  SEAM_DEVICE Tray<Plan>& outgoing(int place) const {
    return inbox_[1][tray_after(delay<Field>)][place];
  }

  template <Axes Near, bool AreHandedOn>
  SEAM_DEVICE void start_some_loads(int ahead, int tray) {
    for_each_trayed<Near>([&](auto field, int place) SEAM_INLINED {
      constexpr int lag = Plan::pipeline.levels[0].made[field].lag;
      if constexpr (is_loaded<field> && (delay<field> != 0) == AreHandedOn)
        tile_.template start_load<field>((*inbox_)[tray][place], thread_, arguments_.fields[field].from, lag - ahead);
    });
  }
  template <Axes Near>
  SEAM_DEVICE void start_loads(int ahead, int tray) {
    start_some_loads<Near, false>(ahead, tray);
    if (tile_.leg() == 0) start_some_loads<Near, true>(ahead, tray);
    Gpu::end_copy_group();
  }

  template <Axes Near>
  SEAM_DEVICE void store_outgoing() {
    for_each_trayed<Near>([&](auto field, int place) SEAM_INLINED {
      if constexpr (delay<field> != 0) {
        Tray<Plan>& tray = outgoing<field>(place);
        store<field>(lags_[place], [&](int v) SEAM_INLINED { return tray.moved(thread_, v); });
      }
    });
  }

  template <int Field, class Moved>
  SEAM_DEVICE void store(int lag, Moved&& moved) const {
    tile_.template store<Field>(arguments_.fields[Field].to, lag, moved);
  }

  const Arguments<Stages>& arguments_;
  Tile<Plan, Gpu> tile_;
  Inbox* inbox_;
  int thread_;
  int tray_ = 0;
  std::array<int, Plan::trayed.size> lags_{};  // of the planes just sent
};

}  // namespace seam::fused
