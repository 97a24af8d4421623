// Notices a link that has stopped moving.
#pragma once

#include "seam/device/watchdog.hpp"
#include "seam/exchange/route.hpp"

namespace seam {

/// Ends the job if a transfer is under way and no flag changes within the timeout. Long kernels and slow snapshots lie
/// outside transfers, and so do not count.
Patrol watch_for_hangs(const std::vector<Route>& routes, const Fabric& fabric);

}  // namespace seam
