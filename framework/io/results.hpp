// Writes a run's files while the simulation goes on, in the order in which they come. Rank 0 writes, and the others
// stream to it.
#pragma once

#include <future>

#include "seam/io/checkpoint.hpp"
#include "seam/io/folder.hpp"

namespace seam {

/// What a run has in its folder. Only rank 0's says anything.
struct Holdings {
  Folder folder;
  std::unique_ptr<FolderLock> lock{};
  Series snapshots{};
  std::optional<Milestone> checkpoint{};  // the newest that is known to be whole
  bool has_time_series = false;
  bool has_stale_files = false;  // another run's, which go once this one has written something
};

class Results : Immovable {
 public:
  Results(Holdings holdings, Ranks ranks) : holdings_(std::move(holdings)), ranks_(std::move(ranks)) {}

  /// Their fields must stay as they are until `finish`. A snapshot without any stands for its time series.
  void add(Snapshot snapshot);
  /// The one before it stays, and older ones go.
  void add(Checkpoint checkpoint);

  /// Reports a failure to write a file, without waiting.
  void check();
  /// Waits for all files, and does likewise.
  const Holdings& finish();

 private:
  void in_background(std::function<void()> task);
  void write(const Snapshot& snapshot);
  void write(const Checkpoint& checkpoint);
  void write(const std::filesystem::path& file, const std::function<void(const std::filesystem::path&)>& fill);

  Holdings holdings_;
  Ranks ranks_;
  std::future<void> writing_;  // last, so that its destructor waits while the rest is whole
};

}  // namespace seam
