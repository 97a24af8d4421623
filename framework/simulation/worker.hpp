// One device's share of a simulation, driven by one host thread. This is the schedule. With overlap, a pass is:
//
//     a part's queue:      sweeps, the last only its shell --.          .-- the last sweep's interior --+-- next pass
//     the device's queue:                                    '-- pack --+-- transfer -- unpack ---------'
//
// A fused block keeps its multiprocessor for long, whatever the priorities, so an interior that began any sooner would
// hold the shell up. Without overlap the last sweep is whole, and the exchange follows it.
#pragma once

#include <deque>
#include <map>

#include "seam/exchange/board.hpp"
#include "seam/exchange/exchange.hpp"
#include "seam/simulation/conveyor.hpp"
#include "seam/simulation/part.hpp"
#include "seam/simulation/part_field.hpp"
#include "seam/simulation/pause.hpp"

namespace seam {

class Worker : Immovable {
 public:
  Worker(const Plan& plan, int device, Exchange& exchange, ReductionBoard& board, Fabric& fabric);
  ~Worker() override;

  /// Evaluates the initial state, but keeps constant fields after the first time. All workers call this and the next
  /// five together.
  void load();
  /// Exchanges all ghosts, and runs what the problem runs at its start.
  void start();
  void exchange_all_ghosts();
  /// Times the links and records graphs, after the first start.
  void get_ready();
  /// Runs what the problem runs before output.
  void refresh(std::int64_t step);
  /// When the device began and ended, on the host's clock, and how far it came.
  struct Window {
    double begin = 0, end = 0;
    LoopState loop{};
    Pause pause{};
  };
  /// `progress` is told the steps that are done.
  Window advance(std::int64_t first_step, std::int64_t steps, const Pause& pause,
                 const std::function<void(std::int64_t)>& progress);

  Digest digest(std::span<const int> fields, std::int64_t step);
  /// Fills what its parts own of `target`.
  void download(int field, std::int64_t step, const Array& target);
  /// Takes over the fields and scalars, and exchanges all ghosts. All workers call it together.
  void restore(const Checkpoint& checkpoint);

  /// On the calling thread, for each of its parts.
  void visit(int field, std::int64_t step, const FieldVisit& visit);
  /// Takes up the sources and receivers that the plan has now.
  void place_points();

  std::vector<double> scalars() { return scalars_.values(); }
  std::vector<PartPoints*> points();

  Timeline& timeline() { return booked_; }
  /// In the order in which a trace counts a device's tracks.
  static std::vector<std::string> track_names(const Plan& plan, int device);
  std::int64_t steps_in_graphs() const { return steps_in_graphs_; }
  Queue& queue() { return queue_; }

 private:
  struct Lane {
    Part part;
    Queue& queue;
    Work interior;  // while it waits for the ghosts to be packed
  };
  struct Pass {
    const ChainPlan* chain;
    std::vector<Sweep> sweeps;
    std::vector<bool> written;
  };

  /// How much later than it was recorded a graph runs. It lives on the device.
  struct Lateness {
    Flag rounds, steps;
  };
  struct Graph {
    Work work;
    Exchange::Recording rounds;
    std::int64_t first_step = 0;
  };

  void run(const Sequence& body, std::int64_t times, Moment moment,
           const std::function<void(std::int64_t)>& progress = {}, const std::optional<Condition>& until = {});
  void run_steps(std::int64_t steps, Moment moment, const std::function<void(std::int64_t)>& progress = {}) {
    run(plan_.problem.step, steps, moment, progress, plan_.problem.end);
  }
  /// Has `issue` give work to the queues, and waits for it, outside the ledger.
  void run_unbooked(const std::function<void()>& issue);
  void run_action(const Action& action, int repeats, Moment moment);
  void run_until(const Action& loop, Moment moment);
  /// Waits to see how many of the `issued` iterations have run.
  LoopState end_batch(const Sequence& body, std::int64_t issued);
  /// Issues work on scalars, which comes after all earlier stages and before all later ones.
  Timeline::Mark run_on_scalars(const std::function<void()>& issue);
  void run_pass(const Chain& chain, int repeats, Moment moment);
  /// Returns the point from which what the part sends is ready, if the pass is timed.
  Timeline::Mark run_sweeps(int lane, const Pass& pass, Moment moment);
  void run_interiors(Timeline::Mark packed);
  /// Has the device's queue wait for the interiors, which it otherwise runs beside.
  void join_interiors();
  Round round_of(const std::vector<bool>& fields);
  /// Fills what a part owns of a field within `source`.
  void upload(const Part& part, int field, const Array& source);

  void prepare_graphs();
  /// Runs as many of the steps as suit graphs, and returns how many those were.
  std::int64_t run_graphs(std::int64_t first_step, std::int64_t steps,
                          const std::function<void(std::int64_t)>& progress);
  /// Records it if there is none that starts from the present state.
  const Graph& graph_for(std::int64_t step, std::int64_t steps);
  Lateness& lateness() { return *reinterpret_cast<Lateness*>(lateness_.get()); }

  const Pass& pass_for(const Chain& chain, int repeats);
  Queue& add_queue(Priority priority);

  const Plan& plan_;
  int number_;
  Device& device_;
  const ArrayKernels& kernels_;
  Exchange& exchange_;
  ReductionBoard& board_;
  Fabric& fabric_;
  std::vector<std::unique_ptr<Queue>> queues_;
  Timeline booked_, unbooked_;
  Timeline* timeline_ = &booked_;
  Queue& queue_;
  Conveyor conveyor_;
  ScalarStore scalars_;
  std::deque<Lane> lanes_;
  std::map<std::pair<const Chain*, int>, Pass> passes_;
  std::map<const Action*, std::int64_t> iterations_;  // that each loop took the last time
  Pause pause_;
  Buffer digest_, lateness_;
  /// By their steps, and by the slots and arrays that they start from.
  std::map<std::tuple<std::int64_t, int, std::vector<const std::byte*>>, Graph> graphs_;
  std::int64_t steps_in_graphs_ = 0;
  bool has_loaded_ = false;
};

}  // namespace seam
