// All that a simulation needs to go on, but for what its input gives.
#pragma once

#include "seam/io/snapshot.hpp"

namespace seam {

/// How far a loop has come: the iterations that are done, and the actions of the one in progress.
struct LoopPlace {
  std::int64_t iterations = 0, actions = 0;
};
/// Where a step has paused: in which loops, from the innermost to the run's own. It is empty between steps.
using Bookmark = std::vector<LoopPlace>;

struct Checkpoint {
  Snapshot state;  // with the fields that steps write, and the time series
  std::map<std::string, double> scalars{};
  Bookmark bookmark{};
};

/// Streams all points of each field in turn, and seals the file.
void write_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& file);

/// Fills the fields, scalars and series that `checkpoint` has room for. All ranks call it, and rank 0 reads.
void read_checkpoint(Checkpoint& checkpoint, const std::filesystem::path& file, const Ranks& ranks);

}  // namespace seam
