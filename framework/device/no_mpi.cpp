#include "seam/device/mpi.hpp"

#include <stdexcept>

namespace seam::mpi {

bool is_built_in() { return false; }
std::shared_ptr<Communicator> world() { throw std::logic_error("this build has no MPI"); }
std::shared_ptr<Communicator> self() { return world(); }

}  // namespace seam::mpi
