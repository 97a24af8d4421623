// What Seam needs as a guest in a program that drives its devices itself.
#pragma once

#include "seam/device/device.hpp"

namespace seam {

/// The calling thread's, as a CUDA ordinal.
int current_gpu();

/// When it is released, the calling thread has the GPU that it has now, or none again.
std::shared_ptr<void> keep_current_gpu();

/// A stream of the program's, as a queue that leaves it alone when it is destroyed.
std::unique_ptr<Queue> borrow_stream(int ordinal, Stream stream);

/// The calling thread, as a queue whose work is done by the time that it has been given.
std::unique_ptr<Queue> borrow_thread();

}  // namespace seam
