// For a program that starts MPI itself.
#pragma once

#include <mpi.h>

#include "seam/device/ranks.hpp"

namespace seam {

/// All ranks of `communicator` call it together. Seam works on a duplicate, which it frees.
Ranks ranks_of(MPI_Comm communicator);

}  // namespace seam
