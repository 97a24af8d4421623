// Moves fields between the host and one device in chunks, so that the device needs no spare memory for it. The host
// works on one chunk while the other is on its way.
#pragma once

#include "seam/simulation/plan.hpp"

namespace seam {

/// Within the host's memory.
void copy_in_parallel(const Array& source, const Array& target, const Box& box);

class Conveyor {
 public:
  static std::size_t host_bytes(const Plan& plan, int device);

  Conveyor(const Plan& plan, int device, Queue& queue);

  /// `fill` writes each chunk of `box`, in host memory.
  void upload(const Array& target, const Box& box, const std::function<void(const Array&)>& fill);
  /// Returns when `box` of `target`, in host memory, is complete.
  void download(const Array& source, const Box& box, const Array& target);

 private:
  struct Tray {
    Buffer memory;
    std::unique_ptr<Event> moved;
  };

  Array on_tray(std::size_t chunk, const Box& box) const;
  void move(std::size_t chunk, const BoxCopy& copy);

  Queue& queue_;
  const ArrayKernels& kernels_;
  Precision precision_;
  std::int64_t capacity_;  // of a tray, in points
  std::vector<Tray> trays_;
};

}  // namespace seam
