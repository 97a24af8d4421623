// The little of MPI that Seam uses. Only host memory passes through it, so it need not be CUDA-aware.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "seam/device/device.hpp"

namespace seam::mpi {

enum Tag { notice_tag, snapshot_tag, first_link_tag };

struct Letter {
  int rank = 0, tag = 0;
  std::span<std::byte> bytes;
};

/// Seam's own copy of a communicator, so that its messages meet no others.
class Communicator : public Immovable {
 public:
  virtual int rank() const = 0;
  virtual int count() const = 0;
  /// Throws unless several threads may call MPI at once. `why` completes "MPI_THREAD_MULTIPLE is needed ...".
  virtual void require_threads(std::string_view why) const = 0;

  /// All ranks call these two, each from one thread at a time.
  virtual std::vector<std::string> all_gather(std::string_view own) = 0;
  /// Does nothing once MPI has ended, since a destructor may come after that.
  virtual void meet() = 0;

  /// Returns when all are sent and received.
  virtual void transfer(std::span<const Letter> sends, std::span<const Letter> receives) = 0;

  /// Short texts between watchdogs. Neither call blocks, and one thread makes both.
  virtual void notify(int rank, std::string_view notice) = 0;
  virtual std::optional<std::string> next_notice() = 0;
};

/// False in a build without MPI, where the others throw.
bool is_built_in();

/// Of all that mpirun or srun started, and of this process alone. If MPI has not been started, they do so, and it ends
/// when the program does.
std::shared_ptr<Communicator> world();
std::shared_ptr<Communicator> self();

}  // namespace seam::mpi
