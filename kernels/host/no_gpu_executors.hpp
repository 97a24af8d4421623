// Stands where cuda/executors.cuh does in a build without CUDA.
#pragma once

#include "seam/kernels/chain.hpp"

namespace seam {

template <class Stages>
void add_gpu_kernels(Chain& /*chain*/, const Stages& /*stages*/) {}

}  // namespace seam
