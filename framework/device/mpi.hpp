// The little of MPI that Seam uses. Only host memory passes through it, so it need not be CUDA-aware.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace seam::mpi {

/// False in a build without MPI, where the others throw.
bool is_built_in();

struct Place {
  int rank = 0, count = 1;
};

/// Starts MPI on the first call. It ends when the program does.
Place start();

/// All ranks call it, each from one thread at a time.
std::vector<std::string> all_gather(std::string_view own);

enum Tag { notice_tag, snapshot_tag, first_link_tag };

struct Letter {
  int rank = 0, tag = 0;
  std::span<std::byte> bytes;
};

/// Returns when all are sent and received.
void transfer(std::span<const Letter> sends, std::span<const Letter> receives);

/// Short texts between watchdogs. Neither call blocks, and one thread makes both.
void notify(int rank, std::string_view notice);
std::optional<std::string> next_notice();

}  // namespace seam::mpi
