// Points of a study, from the cost model.
#pragma once

#include "seam/study/machine.hpp"
#include "seam/study/study.hpp"

namespace seam {

class Predictor {
 public:
  /// Kernels are timed on `device`, unless the seconds that a step of the problem takes on one GPU are given.
  Predictor(Problem problem, Options options, std::shared_ptr<Device> device, std::optional<double> step_seconds);

  StudySeries series(const Machine& machine, std::span<const int> gpu_counts, bool is_weak);

 private:
  StudyPoint point(const Machine& machine, Options options, int gpus, bool is_weak);
  /// Over what the plan's workload takes its kernels to need.
  double kernel_slowness(const Plan& plan);

  Problem problem_;
  Options options_;
  std::shared_ptr<Device> device_;
  std::map<std::tuple<int, int, int, int, Executor>, double> slowness_;  // by a sample's cells, depth and executor
};

}  // namespace seam
