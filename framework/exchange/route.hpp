// The memory behind a link, as one process sees it:
//
//     direct:   pack ----------------------------------> inbox -> unpack
//     copy:     pack -> outbox ------------------------> inbox -> unpack
//     staged:   pack -> outbox -> relay ---------------> inbox -> unpack
//     mpi:      pack -> outbox -> relay ~~~~> relay ---> inbox -> unpack
//     nccl:     pack -> outbox ~~~~~~~~~~~~~~~~~~~~~~~~> inbox -> unpack
//
// The inbox, the relay and the flags are the receiver's, and a sender in another process borrows them.
#pragma once

#include "seam/exchange/fabric.hpp"
#include "seam/exchange/link.hpp"
#include "seam/timing/ledger.hpp"

namespace seam {

/// Inboxes and relays hold two parcels, so a sender may be a round ahead.
constexpr int slots = 2;

/// Each counts rounds.
struct Milestones {
  alignas(64) Flag began, sent;       // by the sender, around its half of the transfer
  alignas(64) Flag taking, unpacked;  // by the receiver, around its half
};

struct Sent {
  std::int64_t bytes = 0, messages = 0;

  Sent& operator+=(const Sent& other) { return *this = {bytes + other.bytes, messages + other.messages}; }
};

struct Traffic : Sent {
  Tally sending, receiving;

  double busy_seconds() const { return sending.busy + receiving.busy; }
  double exposed_seconds() const { return sending.exposed + receiving.exposed; }
  double hidden_seconds() const { return std::max(0.0, busy_seconds() - exposed_seconds()); }

  Traffic& operator+=(const Traffic& other) {
    Sent::operator+=(other), sending += other.sending, receiving += other.receiving;
    return *this;
  }
};

/// For each device, how long its transfers took: its sending or the longest of its neighbours', which run side by side,
/// and then its receiving.
std::vector<double> transfer_seconds(std::span<const Link> links, std::span<const Traffic> traffic, int devices);

struct Route {
  Link link;
  int number = 0;  // among the links
  std::size_t capacity = 0;
  bool is_refused = false;     // the same in all ranks
  bool shares_flags = false;   // else each end has its own, and a library pairs them
  bool needs_receipt = false;  // nothing else would keep the sender from overwriting a slot that is unread
  Buffer outbox, inbox, board;
  Traffic traffic;

  Milestones& flags() const { return *reinterpret_cast<Milestones*>(board.get()); }
  /// Whether the receiver has a half of the transfer to do.
  bool is_delivered() const { return !needs_peer_access(link.transport); }
  Parcel parcel(std::int64_t round, std::size_t bytes) const;
};

struct RouteMemory {
  std::size_t sender, receiver, host;
};
RouteMemory memory_for(TransportKind transport, std::size_t capacity);

/// A route for each link. All ranks make and destroy them together.
class Routes : Immovable {
 public:
  Routes(const std::vector<Link>& links, Precision precision, Fabric& fabric);
  ~Routes() override;

  std::vector<Route> all;

 private:
  Fabric& fabric_;
};

}  // namespace seam
