// A machine that is planned for, and not run on: nodes of GPUs, and a network between them.
#pragma once

#include "seam/simulation/plan.hpp"

namespace seam {

/// As typed. An empty text is one that was not given.
struct MachineWords {
  std::string machine;  // a preset, a link's figures, or the JSON of `seam links`
  std::string network;  // the same
  int node_gpus = 0;
};

class Machine {
 public:
  Machine(const MachineWords& words, std::optional<TransportKind> named);

  const std::string& label() const { return node_.front().front().name; }
  /// 0 if there is no limit.
  int node_gpus() const { return node_gpus_; }
  /// What had to be assumed for that many GPUs.
  std::vector<std::string> notes(int gpus) const;

  /// GPUs count through one node after the other.
  const Carrier& between(int from, int to) const;

  /// A plan for that many of its GPUs, each of which has the kernels of `like`.
  Plan plan(const Problem& problem, Options options, const std::shared_ptr<Device>& like, int gpus) const;

 private:
  std::vector<std::string> notes_;
  std::vector<std::vector<Carrier>> node_;  // by pair; a single one holds for all pairs
  Carrier network_;
  int node_gpus_ = 0;
};

}  // namespace seam
