// What an executor is told: advance this box, from these arrays into those.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "seam/kernels/grid.hpp"
#include "seam/kernels/layers.hpp"
#include "seam/kernels/points.hpp"
#include "seam/kernels/reduction.hpp"
#include "seam/kernels/wall.hpp"

namespace seam {

struct Frame {
  Grid grid;
  Layout layout;  // of every field that exists everywhere
  Box box;        // the points to write, which may include ghosts
  Box counted;    // those of them that enter a reduction
  Box core;
  std::array<Fold, 3> folds;
  PointTable points;
  double dt = 0;
  std::int64_t step = 0;     // at the first repeat
  int steps_per_repeat = 0;  // 1 if the stages are a whole step, 0 if they are a loop within one
  int repeats = 1;           // more than 1 only for a fused kernel
  /// A graph freezes its kernels' arguments. In one, this points to the steps that have passed since it was recorded.
  const std::int64_t* steps_later = nullptr;
  /// The host issues a loop's kernels before it knows whether they are needed. Once this is set, they do nothing.
  const std::int64_t* stop = nullptr;

  /// In a field that exists in that region.
  template <int Region>
  constexpr std::int64_t offset(Index point) const {
    if constexpr (Region != everywhere) return folds[Region].offset(Region, point);
    return layout.offset(point);
  }

  constexpr bool is_stopped() const { return stop != nullptr && *stop != 0; }
  /// From the start of the launch. A pipeline may run on past its last repeat.
  constexpr int steps_in(int repeat) const { return std::min(repeat, repeats - 1) * steps_per_repeat; }
  constexpr std::int64_t step_of(int repeat) const {
    return step + repeat * steps_per_repeat + (steps_later != nullptr ? *steps_later : 0);
  }
};

template <class Real>
struct Binding {
  const void* from = nullptr;
  void* to = nullptr;
  int number = 0;  // among the problem's fields
  Walls<Real> walls;
};

struct Launch {
  Frame frame;
  std::vector<Binding<double>> fields;
  std::vector<void*> extras;  // for each other use, its `ScalarCell` or its profile's values
  /// What a hand-written kernel keeps for as long as its GPU stream lives.
  std::shared_ptr<void>* stream_state = nullptr;
};

/// A launch and its functors, as one value that can be copied to a GPU.
template <class Stages>
struct Arguments {
  using Real = typename Stages::Real;

  Stages stages;
  Frame frame;
  std::array<Binding<Real>, Stages::field_count> fields;
  std::array<void*, Stages::extra_count> extras{};

  Arguments(Stages functors, const Launch& launch) : stages(std::move(functors)), frame(launch.frame) {
    for (std::size_t i = 0; i < extras.size(); ++i) extras[i] = launch.extras[i];
    std::transform(launch.fields.begin(), launch.fields.end(), fields.begin(), [](const Binding<double>& wide) {
      Binding<Real> binding{wide.from, wide.to, wide.number, {}};
      for (int axis = 0; axis < 3; ++axis)
        for (const int side : {0, 1}) binding.walls[axis][side] = wide.walls[axis][side].template as<Real>();
      return binding;
    });
  }

  /// Whether any ghosts that the stages read come from a table.
  bool has_tables() const {
    const auto is_tabled = [](const auto& sides) {
      return sides[0].table.values != nullptr || sides[1].table.values != nullptr;
    };
    return std::ranges::any_of(Stages::uses, [&](const auto& use) {
      return use.is_walled && std::ranges::any_of(fields[use.slot].walls, is_tabled);
    });
  }
};

}  // namespace seam
