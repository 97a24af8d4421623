// One box of the grid on its device: its arrays, and the launches that advance them.
#pragma once

#include "seam/simulation/part_points.hpp"
#include "seam/simulation/part_walls.hpp"
#include "seam/simulation/scalar_store.hpp"

namespace seam {

/// When in the simulation a pass runs.
struct Moment {
  std::int64_t step = 0;
  int steps_per_repeat = 0;                   // 1 if its chain is the whole step
  const std::int64_t* steps_later = nullptr;  // in a graph

  /// For the passes within this step.
  Moment held() const { return {step, 0, steps_later}; }
  std::int64_t step_of(int repeat) const { return step + std::int64_t{repeat} * steps_per_repeat; }
};

class Part {
 public:
  Part(const Plan& plan, int index, const ScalarStore& scalars, Queue& queue);

  /// Fills a field's arrays with NaN, so that reading a ghost that nothing has filled cannot go unseen.
  void poison(Queue& queue, int field) const;
  /// Takes up the sources and receivers that the plan has now.
  void place_points(Queue& queue);

  int index() const { return index_; }
  /// The field's latest values. If it is confined, only in the layer that holds `point`.
  Array array(int field, Index point = {}) const;
  /// The boxes in which the part owns points of a field.
  std::vector<Box> owned(int field) const;
  PartPoints& points() { return *points_; }
  /// What hand-written kernels keep for its stream.
  std::shared_ptr<void>& stream_state() { return stream_state_; }
  PartWalls& walls() { return walls_; }

  /// The box that a sweep with that margin must write.
  Box target(const Reach& margin) const;
  /// Writes the ghosts beyond the walls that an unfused sweep reads.
  void fill_walls(Queue& queue, const ChainPlan& chain, const Sweep& sweep, Moment moment) const;
  /// Sets the points of a staggered field that lie on a wall with a value.
  void pin_walls(Queue& queue, int field, std::int64_t step);

  /// The launch of a sweep on a piece of its target. Its results become the latest at `turn`.
  Work launch(const ChainPlan& chain, const Sweep& sweep, Moment moment, const Box& box);
  void turn(const ChainPlan& chain, const Sweep& sweep);
  /// On the CPU, the walls, launches and turns of several sweeps in one.
  Work launch_together(const ChainPlan& chain, std::span<const Sweep> sweeps, Moment moment);

 private:
  std::vector<WallFill> wall_fills(int field, const Box& within, std::int64_t step) const;
  /// Calls `visit(fill, footprint)` for the ghosts beyond walls that a sweep may read.
  template <class Visit>
  void for_each_wall_fill(const ChainPlan& chain, const Sweep& sweep, Moment moment, Visit&& visit) const;
  void run(Queue& queue, const WallFill& fill) const;
  Launch describe(const ChainPlan& chain, const Sweep& sweep, Moment moment, const Box& box);

  const Plan& plan_;
  int index_;
  Device& device_;
  const ArrayKernels& kernels_;
  const ScalarStore& scalars_;
  Frame frame_;  // what all launches share
  int parts_on_gpu_;
  std::vector<std::vector<Buffer>> arrays_;  // by field: the latest and, if it is doubled, the next
  std::map<std::string_view, Buffer> profiles_;
  PartWalls walls_;
  std::optional<PartPoints> points_;
  std::shared_ptr<void> stream_state_;
};

}  // namespace seam
