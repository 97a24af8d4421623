// Host memory that two processes of one machine both map.
#pragma once

#include "seam/device/device.hpp"

namespace seam {

/// The memory has no name, so nothing is left behind however a process ends. It starts as zeros.
Loan lend_host_memory(std::size_t bytes);
/// Empty if the lender is out of reach, as in another container.
Buffer borrow_host_memory(const Ticket& ticket);

}  // namespace seam
