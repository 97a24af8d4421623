// A Kokkos code with its own arrays and loop, which takes only the split, the exchange and the ledger from Seam.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <seam/halo.hpp>
#include <seam/mpi.hpp>

using Array = Kokkos::View<double**, Kokkos::LayoutLeft>;
constexpr int cells = 256;
constexpr int steps = 500;
constexpr auto on_host =
    static_cast<bool>(Kokkos::SpaceAccessibility<Kokkos::HostSpace, Array::memory_space>::accessible);

/// `first` is the global index of an array's first ghost.
auto points(const seam::Box& box, seam::Index first) {
  const auto [low, high] = box.shifted(-first);
  return Kokkos::MDRangePolicy<Kokkos::Rank<2>>({low.x, low.y}, {high.x, high.y});
}

void fill(const Array& t, const seam::Box& box, seam::Index first) {
  Kokkos::parallel_for(
      points(box, first),
      KOKKOS_LAMBDA(int i, int j) { t(i, j) = sin(2 * M_PI * (first.x + i + first.y + j) / cells); });
}

void diffuse(const Array& t, const Array& next, const seam::Box& box, seam::Index first) {
  Kokkos::parallel_for(
      points(box, first), KOKKOS_LAMBDA(int i, int j) {
        next(i, j) = (t(i, j) + t(i - 1, j) + t(i + 1, j) + t(i, j - 1) + t(i, j + 1)) / 5;
      });
}

double sum_of_squares(const Array& t, const seam::Box& box, seam::Index first) {
  double sum = 0;
  Kokkos::parallel_reduce(
      points(box, first), KOKKOS_LAMBDA(int i, int j, double& own) { own += t(i, j) * t(i, j); }, sum);
  return sum;
}

void simulate() {
  const seam::Ranks ranks = seam::ranks_of(MPI_COMM_WORLD);
  seam::HaloSettings settings{.cells = {cells, cells}, .periodic = {true, true}};
  settings.memory = on_host ? seam::Memory::host : seam::Memory::device;
#ifdef KOKKOS_ENABLE_CUDA
  settings.stream = Kokkos::Cuda().cuda_stream();
#endif
  seam::Halo halo(settings, ranks);
  const seam::Box all = halo.layout().box;
  Array t("t", all.size().x, all.size().y);
  Array next("next", all.size().x, all.size().y);
  fill(t, halo.box(), all.low);
  for (int step = 0; step < steps; ++step) {
    halo.start(t.data());
    diffuse(t, next, halo.interior(), all.low);
    halo.finish();
    for (const seam::Box& slab : halo.shell()) diffuse(t, next, slab, all.low);
    std::swap(t, next);
  }
  const std::string ledger = seam::summary_of(halo.ledgers());

  double squares = sum_of_squares(t, halo.box(), all.low);
  MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (ranks.is_first()) std::printf("amplitude: %.12f\nledger: %s\n", std::sqrt(2 * squares) / cells, ledger.c_str());
}

int main(int argc, char** argv) {
  int threads = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threads);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    simulate();
  }
  MPI_Finalize();
}
