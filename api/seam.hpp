// All that a solver and its program include.
#pragma once

#include "seam/apps/program.hpp"
#include "seam/simulation/solver.hpp"

namespace seam {

/// All of a `main` that offers Seam's commands for one solver. `name` is that of its table in the input.
template <class Physics>
int run_program(int argc, char** argv, std::string_view name) {
  return run_program(argc, argv, std::array{make_solver<Physics>(name)});
}

}  // namespace seam
