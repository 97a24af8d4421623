#pragma once

#include <span>

#include "seam/simulation/setup.hpp"

namespace seam {

/// Inputs that `bench` knows by name: each a name and a text.
using NamedInputs = std::span<const std::pair<std::string, std::string>>;

/// All of a `main` that offers Seam's commands for these solvers. Returns the exit status.
int run_program(int argc, char** argv, std::span<const Solver> solvers, NamedInputs cases = {});

}  // namespace seam
