// In 2D a warp spans the tile, and has registers for only a few steps. So the warps of a block form a relay: each runs
// one leg of the pass, and puts its rows into the next one's inbox, as if they came from memory.
//
//     memory -> inbox -> [ leg 0: steps 1-4 ] -> inbox -> [ leg 1: steps 5-8 ] -> ... -> memory
//
// All legs run the same code, so their number is chosen at run time. Each loads for itself the fields that none writes.
#pragma once

#include "seam/kernels/fused/pipeline.hpp"

namespace seam::fused {

constexpr int max_legs = 8, max_depth = 32;
constexpr int planes_in_flight = 3;  // from memory to shared memory, at least

struct Relay {
  int lag = 0;                           // of a leg behind the one before
  std::array<int, max_fields> delays{};  // iterations that a row waits in the inbox; 0 for a field that is only read
  int trays = planes_in_flight;          // in an inbox, for each field
};

constexpr Relay plan_relay(const Pipeline& pipeline, int levels) {
  const auto for_each_written = [&](auto&& visit) {
    for (int field = 0; field < max_fields; ++field)
      if (const int maker = pipeline.levels[levels + 1].source[field]; maker > 0)
        visit(field, pipeline.levels[0].made[field], pipeline.levels[maker].lag);
  };
  Relay relay{.trays = planes_in_flight + 1};
  for_each_written([&](int /*field*/, const History& loaded, int made_lag) {
    if (loaded.planes > 0) relay.lag = std::max(relay.lag, made_lag + 1 - loaded.lag);
  });
  for_each_written([&](int field, const History& loaded, int made_lag) {
    relay.delays[field] = loaded.planes > 0 ? relay.lag + loaded.lag - made_lag : 1;
    relay.trays = std::max(relay.trays, relay.delays[field] + 1);
  });
  return relay;
}

}  // namespace seam::fused
