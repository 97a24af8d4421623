// Carries out a halo plan on borrowed arrays. It knows nothing of solvers.
//
// In one round, each device's queue does this:
//
//     start:   wait until round - 2 is unpacked there | pack | post `packed` | dispatch | post `sent`
//     finish:  wait for `packed` (imbalance) | wait for `sent`, deliver (link) | unpack | post `unpacked`
//
// An inbox has two slots. With the wait for `unpacked`, that keeps a sender from overwriting ghosts that are unread,
// even if nothing flows back to it.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "seam/device/crew.hpp"
#include "seam/grid/halo_plan.hpp"
#include "seam/timing/timeline.hpp"
#include "seam/transport/transport.hpp"

namespace seam {

/// The messages from one device to one other, which travel as one parcel.
struct Link {
  int from = 0, to = 0;
  std::vector<Message> messages;
  /// If none is named, messages within a device go straight from part to part, and the others by `copy` where peers
  /// can reach each other, else `staged`.
  std::optional<TransportKind> transport;

  bool is_direct() const { return from == to && !transport; }
  /// The size of a parcel that holds all its messages.
  std::size_t capacity(Precision precision) const;
};

std::vector<Link> group_into_links(const std::vector<Message>& messages, int parts, int devices,
                                   std::optional<TransportKind> transport);

struct Traffic {
  int from = 0, to = 0;
  std::optional<TransportKind> transport;
  std::int64_t bytes = 0, messages = 0;
  double sender_seconds = 0, receiver_seconds = 0;
};

/// One round, as one device's host thread sees it.
struct Round {
  int device;
  Queue& queue;
  Timeline& timeline;
  const std::vector<bool>& fields;                     // which to exchange; the same on all devices
  std::function<Array(int part, int field)> array_of;  // for this device's parts
};

class Exchange {
 public:
  Exchange(const std::vector<Link>& links, const Devices& devices, Precision precision, Crew& crew);

  /// The queue must already be waiting for the cells that are to be sent.
  void start(const Round& round);
  /// When the queue has come this far, the ghosts are in place. Returns that point.
  Timeline::Mark finish(const Round& round);

  std::vector<Traffic> traffic() const;
  void forget_traffic();

 private:
  struct Route {
    Link link;
    Traffic traffic;
    std::size_t capacity;
    Buffer outbox{nullptr, nullptr}, relay{nullptr, nullptr}, inbox{nullptr, nullptr};
  };
  struct Station {
    Station(Device& device, Crew& crew)
        : kernels(device.kernels()), packed(device, crew), sent(device, crew), unpacked(device, crew) {}

    const ArrayKernels& kernels;
    Signal packed, sent, unpacked;
    std::vector<Route*> outgoing, incoming;  // but for the direct one
    Route* direct = nullptr;
    std::int64_t round = 0;
  };

  Parcel parcel_of(const Route& route, const Round& round) const;
  std::vector<Parcel> parcels_of(const std::vector<Route*>& routes, TransportKind kind, const Round& round) const;
  void copy(const Round& round, std::vector<BoxCopy> copies) const;

  Precision precision_;
  Crew& crew_;
  std::deque<Route> routes_;
  std::deque<Station> stations_;
  std::map<TransportKind, std::unique_ptr<Transport>> transports_;
};

}  // namespace seam
