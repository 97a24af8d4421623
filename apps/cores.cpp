#include "seam/apps/cores.hpp"

#include <sched.h>

namespace seam {
namespace {

cpu_set_t cores_at_start;

void note_cores() { sched_getaffinity(0, sizeof cores_at_start, &cores_at_start); }

/// The loader calls it before it starts any library.
[[gnu::section(".preinit_array"), gnu::used]] void (*const first_call)() = note_cores;

}  // namespace

void regain_cores() { sched_setaffinity(0, sizeof cores_at_start, &cores_at_start); }

}  // namespace seam
