// CPU devices on a clock that only `hold` moves, so that a test knows to the digit when everything happens. The work is
// real, and runs in the real queues.
#pragma once

#include "seam/device/device.hpp"

namespace seam::test {

Devices virtual_devices(int count);

}  // namespace seam::test
