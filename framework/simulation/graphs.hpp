// When the steady state can run as graphs.
#pragma once

#include "seam/exchange/fabric.hpp"
#include "seam/simulation/plan.hpp"

namespace seam {

/// How many times a graph runs the step, or the pass that holds several. It is even, so that after a graph every array
/// and slot is where it was before.
int graph_length(const Plan& plan);

/// Whether the plan, with its transports chosen, is to use graphs. Adds a note if they were asked for in vain. `queues`
/// has the queue of each local device. All ranks call it together.
bool decide_on_graphs(Plan& plan, const Fabric& fabric, const std::map<int, Queue*>& queues);

}  // namespace seam
