// Fits a plan to a machine whose GPUs and links are not all alike.
#pragma once

#include "seam/simulation/devices.hpp"
#include "seam/simulation/plan.hpp"

namespace seam {

/// Cell updates a second for each device, running the plan's own kernels alone on a small grid. 0 if that does not fit.
std::vector<double> measure_speeds(const Plan& plan, const Devices& devices);

/// The plan with its heaviest faces on the fastest of `options.carrier`'s links. `devices` starts with the plan's, and
/// those after them may take a place too. Only devices of one kind trade places.
Plan placed(const Plan& plan, Options options, const Devices& devices, std::span<const double> kinds);

/// Leaves out a slow card that drives a display, gives each GPU a share that follows its speed and free memory, and
/// puts the heaviest faces on the fastest links. What the user has named or weighted stays so. All ranks call it
/// together.
Plan fit_plan(const Problem& problem, Options options, const DeviceChoice& choice,
              const std::function<decltype(measure_speeds)>& speeds_of = measure_speeds);

}  // namespace seam
