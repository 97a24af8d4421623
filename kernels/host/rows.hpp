// The one door to Kokkos, so that its headers stay out of every solver's compilation.
#pragma once

#include <functional>

#include "seam/kernels/box.hpp"

namespace seam {

/// Calls `row(first)` with the first point of each row of `box`, on the calling thread's Kokkos execution space.
void for_each_row(const Box& box, const std::function<void(Index first)>& row);

bool is_kokkos_started();
/// Starts Kokkos for the rest of the process, unless the program has done so.
void start_kokkos();

}  // namespace seam
