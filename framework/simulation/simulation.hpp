// A running simulation: a worker for each device, and the exchange between them.
#pragma once

#include "seam/io/snapshot.hpp"
#include "seam/simulation/plan.hpp"

namespace seam {

class Worker;

class Simulation : Immovable {
 public:
  /// Allocates, and evaluates the initial state.
  explicit Simulation(Plan plan);
  ~Simulation() override;

  const Plan& plan() const { return plan_; }
  std::int64_t step() const { return step_; }
  double time() const { return static_cast<double>(step_) * plan_.problem.dt; }

  /// `progress` is called now and then with the step that is being issued.
  void advance(std::int64_t steps, const std::function<void(std::int64_t)>& progress = {});

  /// Of all fields.
  Digest digest();
  /// Copies the field that `target` names.
  void read(HostField& target);

  /// Runs `stall` and books its time, during which no device works, as output.
  void stall_for_output(const std::function<void()>& stall);

  double wall_seconds() const { return wall_seconds_; }
  /// By part.
  std::vector<Ledger> ledgers() const;
  std::vector<Traffic> traffic() const { return exchange_.traffic(); }

 private:
  void on_each_device(const std::function<void(Worker&, int device)>& task);

  Plan plan_;
  Crew crew_;
  Exchange exchange_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::int64_t step_ = 0;
  double wall_seconds_ = 0;
};

}  // namespace seam
