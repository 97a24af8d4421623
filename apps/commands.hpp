#pragma once

#include "seam/apps/job.hpp"

namespace seam {

void run_command(const Job& job);
void plan_command(const Job& job);

}  // namespace seam
