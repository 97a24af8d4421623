#include "seam/solvers/heat/heat.hpp"

#include "seam/solvers/solvers.hpp"

namespace seam {

Solver heat_solver() { return make_solver<heat::Physics>("heat"); }

}  // namespace seam
