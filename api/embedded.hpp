// A simulation within a program that has its own `main`, and starts Kokkos and MPI itself. All of its ranks make the
// same calls in the same order.
#pragma once

#include "seam/io/snapshot.hpp"
#include "seam/simulation/part_field.hpp"
#include "seam/simulation/setup.hpp"
#include "seam/timing/ledger.hpp"

namespace seam {

class Simulation;

class Embedded : Immovable {
 public:
  /// `input` has the keys of an input file, but for [output]. Nothing is printed, and no file is written.
  Embedded(const Solver& solver, const Input& input, const Ranks& ranks = {});
  ~Embedded() override;

  const Problem& problem() const;
  /// Where it departs from what was asked or from the fast path, and why it is not on a GPU.
  std::vector<std::string> notes() const;
  std::int64_t step() const;
  double time() const;

  /// Also past the input's last step, but not past its end if the time step adapts.
  void advance(std::int64_t steps);
  void advance_to_end();

  /// Goes back to step 0 and the initial state. Fields that no stage writes keep their values, and are not read again.
  void reset();
  /// Likewise, with the `source` and `receiver` of `points`. A list that it lacks stays as it was.
  void reset(const Input& points);

  /// For each of this rank's parts, on the calling thread. seam/kokkos.hpp gives them as `View`s.
  void visit(std::string_view field, const FieldVisit& visit);
  /// One that the solver shows.
  double scalar(std::string_view name);
  /// Since the last reset. Only rank 0 has the traces.
  const TimeSeries& time_series() const;
  /// As `seam run` prints it.
  std::uint64_t checksum();
  /// By part, for all steps so far.
  std::vector<Ledger> ledgers() const;

 private:
  std::string why_cpu_;
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace seam
