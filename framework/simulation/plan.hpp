// All that is decided before anything is allocated.
#pragma once

#include "seam/exchange/choice.hpp"
#include "seam/grid/cost_model.hpp"
#include "seam/simulation/options.hpp"
#include "seam/simulation/pass.hpp"
#include "seam/simulation/problem.hpp"

namespace seam {

struct ChainPlan {
  const Chain* chain = nullptr;
  std::vector<int> fields;            // the problem's, for each of the chain's
  std::int64_t most_repeats = 1;      // that a pass could hold, were ghosts no object
  std::vector<LoadedKernel> kernels;  // the fastest first; none if it runs unfused

  int depth(int fuse) const { return static_cast<int>(std::clamp<std::int64_t>(most_repeats, 1, fuse)); }
};

struct Plan {
  Problem problem;
  Devices devices;  // those that hold a part
  Executor executor = Executor::kokkos;
  std::size_t cache_bytes = 4 << 20;  // that a tile on the CPU may fill: about a core's share of the last cache
  std::vector<ChainPlan> chains;
  std::vector<bool> written;  // by field: whether a step writes it
  std::vector<bool> doubled;  // by field: whether a chain reads and writes it, and so it has two arrays
  Split split{Grid{}, {1, 1, 1}};
  int fuse = 1;
  std::vector<Reach> ghosts;  // by field
  std::vector<Link> links;
  std::string emulated_link;  // its name, if any link is held back
  bool overlap = false;
  Workload work;  // that the schedule was chosen by
  Timing timing = Timing::sampled;
  // The simulation settles these two, once it has tried the links.
  Preference transport;
  std::optional<bool> wants_graphs;
  bool has_graphs = false;
  std::vector<std::string> notes;  // where it departs from what was asked, or from the fast path

  int device_of(int part) const { return seam::device_of(part, split.parts(), static_cast<int>(devices.size())); }
  /// The step's chain with the deepest passes, which stands for all in estimates.
  const ChainPlan& deepest() const { return *std::ranges::max_element(chains, {}, &ChainPlan::most_repeats); }
  std::vector<int> parts_on(int device) const;
  /// Whether any parts take turns on a GPU or a core.
  bool shares_a_device() const;
  /// Such as "6 direct, 2 staged".
  std::string transports_used() const;
  std::string_view basis() const { return emulated_link.empty() ? "measured" : "emulated"; }
  /// The widest of any field, along each axis.
  Index ghost_width() const;
  Box box(int part) const { return split.box(part, problem.staggered()); }
  Layout layout(int part) const { return Layout::padded(box(part), ghost_width(), problem.precision); }
  Fold fold(int part, int axis) const { return Fold::of(layout(part), problem.grid.core(), axis, problem.precision); }
  std::size_t array_bytes(int part, int field) const;
};

/// All ranks that hold the devices call it together.
Plan make_plan(Problem problem, const Options& options, Devices devices);

}  // namespace seam
