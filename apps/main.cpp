#include "seam/apps/program.hpp"
#include "seam/solvers/bench/bench.hpp"
#include "seam/solvers/solvers.hpp"

int main(int argc, char** argv) {
  std::vector<seam::Solver> solvers = seam::built_in_solvers();
  solvers.push_back(seam::box_solver());
  return seam::run_program(argc, argv, solvers, seam::bench_cases());
}
