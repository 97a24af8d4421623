// One part's share of a field, as the program that embeds a simulation sees it.
#pragma once

#include "seam/device/device.hpp"

namespace seam {

struct PartField {
  Box box;  // the points that the part owns
  Array array;
  Memory memory = Memory::host;
  /// In a GPU's memory: a `cudaStream_t` of that GPU, which is current, and room for what must not outlive it.
  Stream stream = nullptr;
  std::shared_ptr<void>* stream_state = nullptr;
};

struct FieldVisit {
  bool writes = false;
  bool needs_host = true;  // so a part on a GPU is copied there, and back if it is written
  std::function<void(const PartField&)> call;
};

}  // namespace seam
