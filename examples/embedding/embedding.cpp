// A seismic survey within a program that owns MPI and Kokkos. Pairs of ranks share a simulation, and take turns at the
// shots. Each pair sets the model up once.
#include <cstdio>
#include <seam/kokkos.hpp>
#include <seam/mpi.hpp>
#include <seam/solvers/solvers.hpp>

using Part = seam::PartView<const double, 2>;

seam::Input model() {
  seam::Input input;
  input.set_numbers("grid.cells", {300, 200});
  input.set_numbers("grid.size", {3000, 2000});
  input.set_number("time.end", 0.6);
  input.set_text("boundary.all", "absorbing");
  input.set_function("wave.velocity", [](double /*x*/, double y, double /*z*/) { return y < 1000 ? 1500 : 2500; });
  return input;
}

seam::Input shot_at(double x) {
  seam::Input shot;
  shot.set("source = [{ wavelet = 'ricker', frequency = 15 }]");
  shot.set_numbers("source[0].position", {x, 600});
  return shot;
}

double sum_of_squares(const Part& part) {
  const auto p = part.view;
  double sum = 0;
  Kokkos::parallel_reduce(
      part.policy(), KOKKOS_LAMBDA(int i, int j, double& own) { own += p(i, j) * p(i, j); }, sum);
  return sum;
}

void shoot(MPI_Comm team, int first, int stride, int shots) {
  const seam::Ranks ranks = seam::ranks_of(team);
  seam::Embedded wave(seam::wave_solver(), model(), ranks);
  for (int shot = first; shot < shots; shot += stride) {
    wave.reset(shot_at(1000 + 1000.0 * shot / shots));
    wave.advance_to_end();

    double squares = 0;
    seam::for_each_part<const double, 2>(wave, "pressure", [&](const Part& part) { squares += sum_of_squares(part); });
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, team);
    if (ranks.is_first()) std::printf("shot %d: squares %.9e\n", shot, squares);
  }
  const std::string ledger = seam::summary_of(wave.ledgers());
  if (ranks.is_first()) std::printf("ledger: %s\n", ledger.c_str());
}

int main(int argc, char** argv) try {
  int threads = 0;
  int rank = 0;
  int size = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threads);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm team = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &team);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    shoot(team, rank / 2, (size + 1) / 2, 100);
  }
  MPI_Comm_free(&team);
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);  // other ranks may be waiting for this one
}
