// What an executor is told: advance this box, from these arrays into those.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "seam/kernels/grid.hpp"
#include "seam/kernels/maximum.hpp"
#include "seam/kernels/wall.hpp"

namespace seam {

struct Frame {
  Grid grid;
  Layout layout;  // of every field
  Box box;        // the points to write, which may include ghosts
  Box counted;    // the cells that enter a reduction
  MaximumKey* maximum = nullptr;
  double dt = 0;
  std::int64_t step = 0;     // at the first repeat
  int steps_per_repeat = 0;  // 1 if the stages are a whole step, 0 if they are a loop within one
  int repeats = 1;           // more than 1 only for a fused kernel
  /// A graph freezes its kernels' arguments. In one, this points to the steps that have passed since it was recorded.
  const std::int64_t* steps_later = nullptr;

  constexpr std::int64_t step_of(int repeat) const {
    return step + repeat * steps_per_repeat + (steps_later != nullptr ? *steps_later : 0);
  }
};

template <class Real>
struct Binding {
  const void* from = nullptr;
  void* to = nullptr;
  Walls<Real> walls;
};

struct Launch {
  Frame frame;
  std::vector<Binding<double>> fields;

  bool has_tables() const {
    for (const auto& field : fields)
      for (const auto& sides : field.walls)
        if (sides[0].table.values != nullptr || sides[1].table.values != nullptr) return true;
    return false;
  }
};

/// A launch and its functors, as one value that can be copied to a GPU.
template <class Stages>
struct Arguments {
  using Real = typename Stages::Real;

  Stages stages;
  Frame frame;
  std::array<Binding<Real>, Stages::field_count> fields;

  Arguments(Stages functors, const Launch& launch) : stages(std::move(functors)), frame(launch.frame) {
    std::transform(launch.fields.begin(), launch.fields.end(), fields.begin(), [](const Binding<double>& wide) {
      Binding<Real> binding{wide.from, wide.to, {}};
      for (int axis = 0; axis < 3; ++axis)
        for (const int side : {0, 1}) binding.walls[axis][side] = wide.walls[axis][side].template as<Real>();
      return binding;
    });
  }
};

}  // namespace seam
