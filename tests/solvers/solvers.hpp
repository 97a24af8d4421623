// Solvers that exist to stretch the stage API. Each is built for one or two of the four set-ups.
#pragma once

#include <vector>

#include "seam/solvers/bench/bench.hpp"
#include "seam/solvers/solvers.hpp"

namespace seam::test {

Solver yee_solver();
Solver star_solver();
Solver relax_solver();
Solver drift_solver();
Solver skin_solver();
Solver creep_solver();
Solver by_hand_solver();

inline std::vector<Solver> all_solvers() {
  std::vector<Solver> solvers = built_in_solvers();
  solvers.insert(solvers.end(), {yee_solver(), box_solver(), star_solver(), relax_solver(), drift_solver(),
                                 skin_solver(), creep_solver(), by_hand_solver()});
  return solvers;
}

}  // namespace seam::test
