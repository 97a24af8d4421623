// The loop of `run`. It advances in stretches of a fraction of a second, and between them sees to files and signals.
#pragma once

#include "seam/apps/keeper.hpp"

namespace seam {

struct Ending {
  int signal = 0;  // that stopped it sooner
  std::uint64_t checksum = 0;
};

/// Takes the steps that are left, and hands all files to the keeper. Throws if the run blows up. All ranks call it
/// together.
Ending step_to_the_end(const Job& job, Simulation& simulation, Keeper& keeper);

}  // namespace seam
