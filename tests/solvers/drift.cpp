// A stage that changes one cell, and so one part, then one that moves everything a cell along every axis. Messages
// flow one way only.
#include "seam/simulation/solver.hpp"
#include "solvers/solvers.hpp"

namespace seam::test {
namespace drift {

using U = Field<"u">;

struct MarkFirstCell {
  using Access = seam::Access<Read<U>, Write<U>>;

  SEAM_POINTWISE void operator()(auto cell) const {
    const bool is_first = cell.index(0) == 0 && cell.index(1) == 0 && cell.index(2) == 0;
    cell.set(U{}, is_first ? cell.time() + cell.position(0) : cell[U{}]());
  }
};

struct Move {
  using Access = seam::Access<Read<U, offsets(-1_x - 1_y, -1_x - 1_y - 1_z)>, Write<U>>;

  template <class Cell>
  SEAM_POINTWISE void operator()(Cell cell) const {
    cell.set(U{}, cell[U{}](Offset < -1, -1, Cell::dims == 3 ? -1 : 0 > {}));
  }
};

struct Physics {
  template <class Real, int Dims>
  Sequence operator()(Setup<Real, Dims> setup) const {
    return {setup.stages(MarkFirstCell{}, Move{})};
  }
};

}  // namespace drift

Solver drift_solver() { return make_solver<drift::Physics, Setup<float, 3>, Setup<double, 2>>("drift"); }

}  // namespace seam::test
