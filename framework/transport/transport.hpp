// Ways to carry packed ghosts from one device's memory to another's.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "seam/device/device.hpp"
#include "seam/grid/cost_model.hpp"

namespace seam {

enum class TransportKind { direct, copy, nccl, staged, mpi };
constexpr std::array<std::string_view, 5> transport_names{"direct", "copy", "nccl", "staged", "mpi"};

constexpr std::string_view name_of(TransportKind kind) { return transport_names[static_cast<std::size_t>(kind)]; }

/// The sender writes to the receiver's memory.
constexpr bool needs_peer_access(TransportKind kind) {
  return kind == TransportKind::direct || kind == TransportKind::copy;
}
/// A library pairs each send with a receive, so it needs no memory in common and reaches other machines.
constexpr bool is_matched(TransportKind kind) { return kind == TransportKind::nccl || kind == TransportKind::mpi; }
constexpr bool passes_host(TransportKind kind) { return kind == TransportKind::staged || kind == TransportKind::mpi; }
/// One launch or one call carries all of a device's links.
constexpr bool is_joint(TransportKind kind) { return kind == TransportKind::direct || is_matched(kind); }

inline Path path_for(TransportKind kind, LinkSpeed speed) {
  return {std::move(speed), kind != TransportKind::direct, is_joint(kind), kind != TransportKind::direct};
}

/// Why these devices cannot use a transport in this build; empty if they can.
std::string_view obstacle_to(TransportKind kind, const Devices& devices);

/// All that one device sends to one other in one round.
struct Parcel {
  int from = 0, to = 0;  // devices
  int link = 0;          // tells it from the other parcels of the round
  std::byte* outbox = nullptr;
  std::byte* leaving = nullptr;  // host memory, for a transport that passes the host
  std::byte* arriving = nullptr;
  std::byte* inbox = nullptr;
  std::size_t bytes = 0;
};

/// An exchange has two halves: the sender dispatches and the receiver delivers. Unless the transport is matched,
/// `deliver` runs on a device after `dispatch` has run on all that send to it.
class Transport : public Immovable {
 public:
  virtual void dispatch(Queue& queue, const Parcel& parcel) = 0;
  virtual void deliver(int device, Queue& queue, std::vector<Parcel> outgoing, std::vector<Parcel> incoming) = 0;
};

/// All ranks that hold the devices call it together. `direct` needs none.
std::unique_ptr<Transport> make_transport(TransportKind kind, const Devices& devices);

/// Defined by nccl.cpp, or by no_nccl.cpp in a build without it.
std::unique_ptr<Transport> make_nccl_transport(const Devices& devices);
bool has_nccl();

}  // namespace seam
