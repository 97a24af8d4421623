// Finds the devices of a job, in all its ranks.
#pragma once

#include "seam/device/ranks.hpp"
#include "seam/simulation/options.hpp"
#include "seam/simulation/problem.hpp"

namespace seam {

struct DeviceChoice {
  Devices devices;
  std::string why_cpu;     // empty on GPUs
  bool is_listed = false;  // the user named them, and so their order

  /// What all of them have free together.
  std::size_t free_bytes() const;
};

/// CPU threads come one for each part, or else for each hardware thread. All ranks call it together.
DeviceChoice choose_devices(const Entry& devices, const Options& options, const Ranks& ranks = {});

/// That choice, or CPU threads if it was left open and the problem cannot run on GPUs.
DeviceChoice suited_to(const Problem& problem, DeviceChoice choice, const Entry& devices, const Options& options,
                       const Ranks& ranks);

}  // namespace seam
