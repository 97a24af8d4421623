// The loop of `run`. It advances in stretches of a fraction of a second, and between them sees to files and signals.
#pragma once

#include "seam/apps/keeper.hpp"

namespace seam {

/// Takes the steps that are left, and hands all files to the keeper. Returns the signal that stopped it sooner, or 0.
/// Throws if the run blows up. All ranks call it together.
int step_to_the_end(const Job& job, Simulation& simulation, Keeper& keeper);

}  // namespace seam
