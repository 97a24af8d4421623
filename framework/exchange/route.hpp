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

namespace seam {

/// Inboxes and relays hold two parcels, so a sender may be a round ahead.
constexpr int slots = 2;

/// Each counts rounds.
struct Milestones {
  alignas(64) Flag began, sent;       // by the sender, around its half of the transfer
  alignas(64) Flag taking, unpacked;  // by the receiver, around its half
};

struct Traffic {
  std::int64_t bytes = 0, messages = 0;
  double sender_seconds = 0, receiver_seconds = 0;

  Traffic& operator+=(const Traffic& other) {
    bytes += other.bytes, messages += other.messages;
    sender_seconds += other.sender_seconds, receiver_seconds += other.receiver_seconds;
    return *this;
  }
};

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
