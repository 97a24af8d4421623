// Moves a simulation's state to its files and back. Snapshots and checkpoints share one copy of it in host memory.
#pragma once

#include <set>

#include "seam/apps/job.hpp"
#include "seam/io/results.hpp"
#include "seam/simulation/simulation.hpp"

namespace seam {

/// All ranks make the same calls.
class Keeper {
 public:
  /// Claims the folder, before anything is allocated. Adds its notes to the job's.
  explicit Keeper(Job& job);

  bool has_checkpoint() const { return has_checkpoint_; }
  /// Goes to the newest checkpoint, or else to the start.
  void rewind(Simulation& simulation);

  /// Tells it that the state has changed since it was last copied.
  void forget_copies() { copied_.clear(); }
  /// These wait until the host's copy is free, and return once it is made.
  void take_snapshot(Simulation& simulation);
  void take_checkpoint(Simulation& simulation);
  /// A snapshot includes it.
  void take_time_series(const Simulation& simulation);

  /// As those of `Results`.
  void check() { results_->check(); }
  const Holdings& finish() { return results_->finish(); }

 private:
  /// A field, and whether only its layers are held.
  using Key = std::pair<int, bool>;

  const std::vector<HostField>& room_for(const Simulation& simulation, Key key);
  void add_copy(Snapshot& snapshot, Simulation& simulation, Key key);
  Snapshot without_fields(const Simulation& simulation) const;
  std::vector<Key> checkpointed() const;

  const Job& job_;
  std::string physics_;
  bool has_folder_, has_checkpoint_ = false;
  std::map<Key, std::vector<HostField>> rooms_;
  std::set<Key> copied_;
  std::optional<Results> results_;
};

}  // namespace seam
