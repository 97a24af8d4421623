// The one door to Kokkos, so that its headers stay out of every solver's compilation.
#pragma once

#include <functional>

#include "seam/kernels/box.hpp"

namespace seam {

/// Shares out the rows of `box` among the threads of the caller's Kokkos execution space.
void for_each_slab(const Box& box, const std::function<void(const Box& slab)>& visit);

bool is_kokkos_started();
/// Starts Kokkos for the rest of the process, unless the program has done so.
void start_kokkos();

}  // namespace seam
