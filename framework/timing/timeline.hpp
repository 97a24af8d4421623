// Times one device's work by events in its queues, and books it without ever making the device wait.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "seam/device/device.hpp"
#include "seam/timing/ledger.hpp"

namespace seam {

class Timeline {
 public:
  /// An event that is ours until the batch that it was made in is booked.
  using Mark = const Event*;

  Timeline(Device& device, int parts) : device_(device), ledgers_(parts) {}

  Mark mark(Queue& queue);

  /// Books the work that `queue` was given since `since`, and adds its time to each of `totals`. Returns its end.
  Mark lap(Queue& queue, Mark since, Cause cause, int part = 0, std::vector<double*> totals = {});

  /// Starts the clock. The device is idle.
  void start(Queue& queue);
  /// Ends a batch at a mark that all later work waits for. Blocks while the host is several batches ahead.
  void end_batch(Mark horizon);
  /// Stops the clock and books all that is left. The device is idle.
  void stop(Queue& queue);

  /// While a graph is recorded, marks serve only to be waited for, and nothing is booked.
  void set_recording(bool is_recording) { is_recording_ = is_recording; }
  bool is_recording() const { return is_recording_; }
  /// Runs a graph as a batch of its own. Events within it would slow it, so its time is shared out as that of the
  /// latest batches outside a graph was. All of the device's earlier work precedes it, and all later work follows it.
  void replay(Queue& queue, const Work& graph);

  std::vector<Ledger>& ledgers() { return ledgers_; }

 private:
  struct Lap {
    Mark begin, end;
    Cause cause;
    int part;
    std::vector<double*> totals;
  };
  struct Batch {
    std::vector<std::unique_ptr<Event>> events;
    std::vector<Lap> laps;
    Mark horizon = nullptr;
    Mark graph_begin = nullptr;  // if it is a graph
  };
  /// What was booked between two graphs.
  struct Sample {
    std::vector<Ledger> ledgers;
    std::map<double*, double> totals;
  };

  void book_oldest();
  void share_out(double graph_seconds);

  Device& device_;
  std::vector<Ledger> ledgers_;
  std::vector<std::unique_ptr<Event>> spare_;
  Batch open_;
  std::deque<Batch> pending_;
  Batch booked_;               // times count from its horizon, since CUDA gives them in single precision
  std::vector<Span> unended_;  // spans that go on past that horizon
  Sample sample_;
  bool is_recording_ = false;
};

}  // namespace seam
