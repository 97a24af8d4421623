// Stands where cuda/executors.cuh does in a build without CUDA.
#pragma once

#include "seam/kernels/chain.hpp"

namespace seam {

struct GpuExecutors {
  static void check_launch() {}

  template <class Stages>
  static void add_plain(Chain& /*chain*/, const Stages& /*stages*/) {}
  template <class Stages>
  static void add_fused(Chain& /*chain*/, const Stages& /*stages*/) {}
  template <class Task>
  static void add_update(Update& /*update*/, const Task& /*task*/) {}
};

}  // namespace seam
