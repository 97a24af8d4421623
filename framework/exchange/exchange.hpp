// Carries out a halo plan on borrowed arrays. It knows nothing of solvers.
//
// In one round, each device's queue does this, with the flags and the memory of route.hpp:
//
//     start:   await `unpacked` of two rounds ago | pack | for each transfer: post `began` | send | post `sent`
//     finish:  await `began` (imbalance) | await `sent` (link) | post `taking` | deliver | unpack | post `unpacked`
//
// Within a process, a thread issues a wait only after the other thread has issued its post.
#pragma once

#include <map>

#include "seam/exchange/hang.hpp"
#include "seam/timing/timeline.hpp"

namespace seam {

/// One round, as one device's host thread sees it.
struct Round {
  int device;
  Queue& queue;  // the same in all rounds
  Timeline& timeline;
  const std::vector<bool>& fields;  // which to exchange; the same on all devices
  /// For this device's parts. It must be right around `point`.
  std::function<Array(int part, int field, Index point)> array_of;
};

class Exchange {
 public:
  /// All ranks make and destroy it together. Links that are refused carry nothing.
  Exchange(const std::vector<Link>& links, Precision precision, Fabric& fabric);

  bool is_refused(int link) const { return routes_.all[link].is_refused; }

  /// The queue must already be waiting for the cells that are to be sent.
  void start(const Round& round) { pack(round), send(round); }
  /// Its two halves. `pack` returns its end, if the round is timed.
  Timeline::Mark pack(const Round& round);
  void send(const Round& round);
  /// When the queue has come this far, the ghosts are in place. Returns that point, if the round is timed.
  Timeline::Mark finish(const Round& round);

  /// NCCL and MPI wait for a neighbour and carry its parcel in one call. This times those calls with no device late, so
  /// that a longer one's rest can be booked as imbalance. All devices call it together.
  void gauge(const Round& round);

  /// How many the device has issued.
  std::int64_t rounds(int device) const { return stations_[device].finished; }
  /// Of the inboxes, for the device's next round.
  int slot(int device) const { return static_cast<int>(rounds(device) % slots); }

  /// The rounds that a graph holds, and what they send.
  struct Recording {
    std::int64_t first_round = 0, rounds = 0;
    std::vector<Sent> sent;  // by the device's links
  };
  /// Has `issue` start and finish an even number of rounds into a graph. They count once they are replayed.
  Recording record(int device, const std::function<void()>& issue);
  /// Comes before each run of that graph. Returns how many rounds later than recorded that is.
  std::int64_t replay(int device, Queue& queue, const Recording& recording);

  /// By link, from all ranks, which call it together.
  std::vector<Traffic> traffic() const;
  void forget_traffic();
  /// The ledgers of all parts, from those of each rank's own. All ranks call it together.
  std::vector<Ledger> joined(const std::vector<Ledger>& own) const;

 private:
  using RouteList = std::vector<Route*>;
  struct Delivery {
    double gauged_seconds = HUGE_VAL;
    Tally tally;
  };
  struct Station {
    const ArrayKernels* kernels = nullptr;
    RouteList sending;                       // all of the next three
    RouteList inner, direct, dispatched;     // an inner link that is emulated counts as direct
    RouteList outgoing, incoming;            // but for the inner one
    std::int64_t started = 0, finished = 0;  // rounds; other threads read them through the crew
    std::map<TransportKind, Delivery> deliveries;
    Buffer stamp_memory;
    double held_seconds = 0;  // since the stamp

    std::int64_t* stamp() const { return reinterpret_cast<std::int64_t*>(stamp_memory.get()); }
  };
  class Laps;

  void add_copies(const Round& round, const RouteList& routes, std::vector<BoxCopy>& copies);
  /// Emulated transfers count their time from here, one after the other.
  void start_holding(const Round& round, const RouteList& routes);
  /// Holds the queue until the routes' emulated links would have done that share of their transfer.
  void hold_back(const Round& round, const RouteList& routes, double share);
  void deliver(const Round& round, Laps& laps);
  void receive(const Round& round, TransportKind kind, const RouteList& outgoing, const RouteList& incoming,
               Laps& laps);
  void unpack(const Round& round);
  /// Those that are not empty.
  std::vector<Parcel> parcels_of(const RouteList& routes, const Round& round) const;
  void copy(const Round& round, std::vector<BoxCopy> copies) const;
  void await_threads(const RouteList& routes, int Link::*end, std::int64_t Station::*count, std::int64_t least);

  Precision precision_;
  Fabric& fabric_;
  Routes routes_;
  std::vector<Station> stations_;
  std::map<TransportKind, Transport*> transports_;
  Patrol watchdog_;
};

}  // namespace seam
