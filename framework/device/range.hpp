#pragma once

#include "seam/device/device.hpp"

namespace seam {

/// Names, for Nsight, what the calling thread issues while it lives. Without CUDA it does nothing.
class Range : Immovable {
 public:
  explicit Range(const char* name);
  ~Range() override;
};

}  // namespace seam
