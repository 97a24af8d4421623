// Long, low waves over an uneven bed. The surface lives in the cells, and each velocity on the faces that it crosses.
#include <seam/seam.hpp>

using namespace seam;
using Height = Field<"height">;
using Depth = Field<"depth">;
using U = Field<"u", x_faces>;
using V = Field<"v", y_faces>;
using Volume = Sum<"volume">;

/// Face i is the low face of cell i, so it lies between that cell and the one before.
struct Accelerate {
  using Access = seam::Access<Read<Height, offsets(-1_x, -1_y)>, Read<U>, Read<V>, Write<U>, Write<V>>;
  double pull;  // g dt / h

  SEAM_POINTWISE void operator()(auto cell) const {
    const auto height = cell[Height{}];
    cell.set(U{}, cell[U{}]() - pull * (height() - height(-1_x)));
    cell.set(V{}, cell[V{}]() - pull * (height() - height(-1_y)));
  }
};

struct Flow {
  using Access =
      seam::Access<Read<U, offsets(1_x)>, Read<V, offsets(1_y)>, Read<Depth, star(1)>, Read<Height>, Write<Height>>;
  double rate;  // dt / h

  SEAM_POINTWISE void operator()(auto cell) const {
    const auto depth = cell[Depth{}];
    const auto outflow = [&](auto velocity, auto step) {
      return (velocity(step) * (depth() + depth(step)) - velocity() * (depth(-step) + depth())) / 2;
    };
    cell.set(Height{}, cell[Height{}]() - rate * (outflow(cell[U{}], 1_x) + outflow(cell[V{}], 1_y)));
  }
};

struct Measure {
  using Access = seam::Access<Read<Height>, Reduce<Volume>>;
  double area;

  SEAM_POINTWISE void operator()(auto cell) const { cell.reduce(Volume{}, area * cell[Height{}]()); }
};

struct ShallowWater {
  Sequence operator()(Setup<double, 2> setup) const {
    const double h = setup.spacing();
    const double g = setup.input()["gravity"].positive();
    const Formula depth = setup.formula(setup.input()["depth"]);
    setup.give<Depth>(depth);
    const double dt = setup.time_step(h / std::sqrt(2 * g * setup.positive_range_of(depth).greatest));
    setup.before_output({setup.plain_stages(Measure{h * h})});
    setup.show<Volume>();
    return {setup.stages(Accelerate{g * dt / h}, Flow{dt / h})};
  }
};

int main(int argc, char** argv) { return run_program<ShallowWater>(argc, argv, "shallow_water"); }
