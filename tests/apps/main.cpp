// Seam's commands, with the test solvers.
#include "seam/apps/program.hpp"
#include "solvers/solvers.hpp"

int main(int argc, char** argv) {
  return seam::run_program(argc, argv, seam::test::all_solvers(), seam::bench_cases());
}
