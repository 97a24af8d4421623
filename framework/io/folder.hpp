// A run's folder: the names of its files, and the lock that keeps other runs out.
#pragma once

#include <filesystem>
#include <vector>

#include "seam/device/device.hpp"

namespace seam {

/// Orders checkpoints.
struct Milestone {
  std::int64_t step = 0;
  std::int64_t pause = 0;  // counts those within the next step, from 1

  bool operator<(const Milestone& other) const { return std::pair(step, pause) < std::pair(other.step, other.pause); }
};

struct Folder {
  std::filesystem::path path;

  std::filesystem::path snapshot(std::int64_t step) const;
  std::filesystem::path checkpoint(Milestone milestone) const;
  std::filesystem::path index() const { return path / "snapshots.xdmf"; }
  /// Of the first field, at the latest snapshot.
  std::filesystem::path picture() const { return path / "slice.png"; }
  std::filesystem::path time_series() const { return path / "time_series.h5"; }

  /// All files with such names, checkpoints first.
  std::vector<std::filesystem::path> results() const;
  /// Newest first.
  std::vector<Milestone> checkpoints() const;
};

/// Held while a run may write to a folder. The system releases it if the process is killed.
class FolderLock : Immovable {
 public:
  struct Taken : std::runtime_error {
    using std::runtime_error::runtime_error;  // with the holder's process and host
  };

  /// Makes the folder, and removes the files that a killed run left unfinished. Throws `Taken` or a system error.
  explicit FolderLock(const Folder& folder);
  ~FolderLock() override;

 private:
  std::filesystem::path file_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
};

}  // namespace seam
