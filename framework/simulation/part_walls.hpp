// The walls of one part's fields, with their formulas evaluated into tables on its device.
#pragma once

#include "seam/simulation/plan.hpp"

namespace seam {

class PartWalls {
 public:
  static std::size_t table_bytes(const Plan& plan, int part);

  PartWalls(const Plan& plan, int part);

  /// Has the tables hold `count` steps from `first`, once `queue` has come this far.
  void prepare(Queue& queue, std::int64_t first, int count);

  /// For a launch that starts at `step`, which has been prepared.
  Walls<double> of(int field, std::int64_t step) const;

 private:
  struct Face {
    int field, axis, side;
    Box points;
    int steps;  // that its table has room for
    std::size_t step_bytes;
  };
  struct Table {
    Face face;
    Buffer on_host, on_device;
  };

  static std::vector<Face> faces_with_tables(const Plan& plan, int part);
  const WallSetting& setting(const Face& face) const { return problem_.fields[face.field].walls[face.axis][face.side]; }
  double term_per_value(const WallSetting& wall, int axis) const { return wall.odd ? 2 : problem_.grid.spacing[axis]; }

  const Problem& problem_;
  const ArrayKernels& kernels_;
  std::vector<Table> tables_;
  std::unique_ptr<Event> uploaded_;
  std::int64_t first_ = 0;
  int count_ = 0;
};

}  // namespace seam
