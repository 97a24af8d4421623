// Points of a study, from running a simulation.
#pragma once

#include "seam/simulation/simulation.hpp"
#include "seam/study/study.hpp"

namespace seam {

/// The problem grown for weak scaling, so that each of `parts` has its cells, at the same spacing and time step. Also
/// sets the split that gives them those, unless one is named.
Problem grown(Problem problem, int parts, Options& options);

/// All of a point but its times.
StudyPoint point_for(const Plan& plan);

/// Warms up, and gives the median repeat. All ranks call these together.
StudyPoint measure_point(Simulation& simulation, Effort effort);
/// With the rates that their parcels had.
std::vector<StudyLink> links_used(const Simulation& simulation);
/// "from gpu 0 to gpu 1 (staged)" for the one that was exposed the longest; empty if there is none.
std::string slowest_link(const Simulation& simulation);
/// Says so if real links were slower than the emulated ones.
std::vector<std::string> doubts_about_emulation(const Simulation& simulation);

}  // namespace seam
