// `ranks_of(communicator)`, for a program that starts MPI itself.
#pragma once

#include "seam/device/ranks_of.hpp"
