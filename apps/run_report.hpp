// What a finished run says, as text and as JSON.
#pragma once

#include "seam/apps/job.hpp"
#include "seam/io/results.hpp"
#include "seam/simulation/simulation.hpp"

namespace seam {

struct RunResult {
  std::uint64_t checksum = 0;
  std::int64_t first_step = 0;
  int signal = 0;            // that stopped it
  double setup_seconds = 0;  // from the program's start to its first step
  std::vector<std::pair<std::string, double>> scalars;
};

void report_run(const Job& job, const Simulation& simulation, const Holdings& holdings, const RunResult& result);

}  // namespace seam
