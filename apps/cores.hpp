#pragma once

namespace seam {

/// Gives the calling thread all cores that the program was started on. Under OMP_PROC_BIND, the OpenMP that comes with
/// Kokkos binds it to one before `main`, and all of Seam's threads would inherit that.
void regain_cores();

}  // namespace seam
