#include "seam/apps/program.hpp"
#include "seam/solvers/solvers.hpp"

int main(int argc, char** argv) { return seam::run_program(argc, argv, std::array{seam::heat_solver()}); }
