// How ranks tell each other of their devices. All ranks call these together.
#pragma once

#include "seam/device/ranks.hpp"
#include "seam/topology/roster.hpp"

namespace seam {

/// What each rank names as its `own`.
Roster gather_roster(const Devices& own, const Ranks& ranks);

/// The roster as devices, of which `own(info)` finds this rank's.
Devices muster(const Roster& roster, const Ranks& ranks,
               const std::function<std::shared_ptr<Device>(const DeviceInfo&)>& own);

}  // namespace seam
