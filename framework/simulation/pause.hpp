// A step with loops that end on a scalar may last for hours, so it can pause between their iterations.
#pragma once

#include <limits>

#include "seam/io/checkpoint.hpp"

namespace seam {

/// A loop has not met its condition, or no time step is stable. The simulation can be looked at, and restarted.
struct StepFailure : std::runtime_error {
  StepFailure(std::int64_t failed_step, const std::string& message) : std::runtime_error(message), step(failed_step) {}

  std::int64_t step;  // the first is 1
};

/// On the way out, each loop adds its place to the bookmark. On the way back in, each takes it off again.
struct Pause {
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  std::int64_t iterations_left = never;
  Bookmark bookmark{};
  bool is_due = false;
  std::string failure{};  // if that is its cause

  LoopPlace take_place() {
    if (bookmark.empty()) return {};
    const LoopPlace place = bookmark.back();
    bookmark.pop_back();
    return place;
  }
};

}  // namespace seam
