// How one process describes a device to another.
#pragma once

#include <nlohmann/json.hpp>

#include "seam/device/device.hpp"

namespace seam {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, label, model, number, cuda_ordinal, pci_address, uuid, multiprocessors,
                                   shared_bytes, drives_display, near_cpus, is_near, host, rank)

}  // namespace seam
