// A running simulation: a worker for each device, and the exchange between them. If its devices belong
// to several ranks, all make the same calls.
#pragma once

#include "seam/exchange/board.hpp"
#include "seam/exchange/exchange.hpp"
#include "seam/simulation/part_field.hpp"
#include "seam/simulation/pause.hpp"
#include "seam/simulation/recorder.hpp"
#include "seam/timing/trace.hpp"

namespace seam {

class Worker;

class Simulation : Immovable {
 public:
  /// Tries the links, allocates, and evaluates the initial state.
  explicit Simulation(Plan plan);
  ~Simulation() override;

  const Plan& plan() const { return plan_; }
  const Ranks& ranks() const { return fabric_.ranks(); }
  std::int64_t step() const { return step_; }
  double time() const { return time_; }
  /// Whether a time step that adapts has reached the problem's end, after which `advance` does nothing.
  bool has_ended() const { return has_ended_; }
  /// Whether `advance` has paused within the next step.
  bool is_within_step() const { return !bookmark_.empty(); }

  /// Goes back to the initial state, but leaves constant fields as they are.
  void restart();
  /// Likewise, with other sources and receivers.
  void restart(PointSettings points);
  /// `progress` is called now and then with the step that is being issued. A problem without sources and receivers
  /// pauses once its loops that end on a scalar have taken so many `iterations`.
  void advance(std::int64_t steps, const std::function<void(std::int64_t)>& progress = {},
               std::int64_t iterations = Pause::never);

  /// With all but fields, which the caller adds and reads.
  Checkpoint checkpoint();
  void restore(const Checkpoint& checkpoint);

  /// Of all fields.
  Digest digest();
  /// Names the first value that is not finite, and counts the others. Empty if there is none.
  std::string find_not_finite();
  /// Host memory for this rank's share of a field, which `read` fills.
  HostField room_for(int field) const;
  /// Likewise, for each of the layers that the field is confined to.
  std::vector<HostField> room_for_layers(int field) const;
  void read(HostField& target);
  /// For each of this rank's parts, on the calling thread. What is written first at step 0 is the initial state.
  void visit(int field, const FieldVisit& visit);
  /// Those that the solver shows, in its order.
  std::vector<std::pair<std::string, double>> shown_scalars();
  /// Adds them to the time series.
  void sample_scalars();
  const TimeSeries& time_series() const { return recorder_->series(); }

  /// Runs `task` and books its time, during which no device works, to that cause.
  void stall(Cause cause, const std::function<void()>& task);

  double wall_seconds() const { return wall_seconds_; }
  /// Sets the wall time, the ledgers and the traffic to nothing.
  void forget_times();
  /// By part.
  std::vector<Ledger> ledgers() const;
  /// How much of a ledger, at most, is shared out from samples.
  double shared_out_seconds() const;
  /// Empty unless the plan's timing is `traced`.
  Trace trace() const;
  std::int64_t steps_in_graphs() const;
  /// By link.
  std::vector<Traffic> traffic() const { return exchange_.traffic(); }

 private:
  /// What must be made up for after fields have been written.
  enum class Owed { nothing, ghosts, start };

  void on_each_device(const std::function<void(Worker&, int device)>& task);
  void start_recorder();
  /// The most steps that the devices can take before the host must look.
  std::int64_t next_stretch() const;
  void advance_devices(std::int64_t steps, const std::function<void(std::int64_t)>& progress, std::int64_t iterations);
  Digest digest_of(std::span<const int> fields);
  HostField room_for(int field, const Box& points) const;
  /// In the order of a snapshot.
  Index first_not_finite(int field);
  void open_for_writing(int field);
  /// Does what is owed.
  void catch_up();
  /// Brings what the problem computes before output up to date.
  void refresh();
  std::map<std::string_view, double> scalars();

  Plan plan_;
  Fabric fabric_;
  Exchange exchange_;
  ReductionBoard board_;
  std::map<int, std::unique_ptr<Worker>> workers_;  // by local device
  std::unique_ptr<Recorder> recorder_;
  std::int64_t step_ = 0;
  Bookmark bookmark_;
  double time_ = 0;
  double steps_left_ = 0;  // at the present time step, if that adapts
  bool has_ended_ = false, is_fresh_ = false;
  bool was_written_ = false;  // by a visit, since the last restart
  Owed owed_ = Owed::nothing;
  double wall_seconds_ = 0;
};

}  // namespace seam
