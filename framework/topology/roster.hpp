// Shares a job's devices out among its ranks. Pure functions.
#pragma once

#include <span>

#include "seam/device/device.hpp"

namespace seam {

/// By rank. CPU threads are told apart by their `number`, and GPUs by their UUID.
using Roster = std::vector<std::vector<DeviceInfo>>;

/// Numbers the GPUs of each machine in PCI order, over all that any of its ranks can see.
void number_gpus(Roster& seen);

/// Keeps those of the listed numbers that each rank can see, in the list's order and with its repeats.
void keep_numbers(Roster& seen, std::span<const int> numbers);

/// Ranks that see the same devices of a machine divide them, or share them if there are too few. A rank that
/// is bound to a NUMA node gets that node's.
Roster share_out(const Roster& seen);

/// Every rank drives at least one.
const std::shared_ptr<Device>& first_local(const Devices& devices);

/// Each counts once, however many devices it stands for.
int count_gpus(const Devices& devices);

/// The first `count` devices, but such that each rank keeps as many as the others where it can.
Devices keep_first(const Devices& devices, int count);

}  // namespace seam
