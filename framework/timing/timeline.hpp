// Times one device's work by events in its queues, and books it without ever making the device wait.
#pragma once

#include <deque>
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
  };

  void book_oldest();

  Device& device_;
  std::vector<Ledger> ledgers_;
  std::vector<std::unique_ptr<Event>> spare_;
  Batch open_;
  std::deque<Batch> pending_;
  Batch booked_;               // times count from its horizon, since CUDA gives them in single precision
  std::vector<Span> unended_;  // spans that go on past that horizon
};

}  // namespace seam
