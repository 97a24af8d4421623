// Queues and events of a GPU, as CUDA streams, graphs and events.
#pragma once

#include "seam/device/device.hpp"

namespace seam {

/// Makes it the calling thread's current GPU.
void select_gpu(int ordinal);

std::unique_ptr<Queue> make_cuda_queue(int ordinal, Priority priority);
std::unique_ptr<Event> make_cuda_event(int ordinal);

}  // namespace seam
