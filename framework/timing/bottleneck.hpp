// What a run's ledgers come to, in one sentence.
#pragma once

#include <string>

#include "seam/timing/ledger.hpp"

namespace seam {

/// `ledgers` is by part. `slowest_link` names the link that was waited for the most, or is empty. Empty if
/// no time was booked.
std::string name_bottleneck(std::span<const Ledger> ledgers, std::string_view slowest_link = "");

}  // namespace seam
