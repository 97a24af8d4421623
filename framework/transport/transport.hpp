// Ways to carry packed ghosts from one device's memory to another's.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "seam/device/device.hpp"

namespace seam {

enum class TransportKind { copy, nccl, staged };
constexpr std::array<std::string_view, 3> transport_names{"copy", "nccl", "staged"};

/// With no transport, a kernel stores ghosts straight into the neighbouring part.
constexpr std::string_view name_of(std::optional<TransportKind> kind) {
  return kind ? transport_names[static_cast<std::size_t>(*kind)] : "direct";
}

/// All that one device sends to one other in one round.
struct Parcel {
  int from = 0, to = 0;  // devices
  const std::byte* outbox = nullptr;
  std::byte* relay = nullptr;  // host memory, for a transport that needs it
  std::byte* inbox = nullptr;
  std::size_t bytes = 0;
};

/// An exchange has two halves. `deliver` runs on a device after `dispatch` has run on all that send to it.
class Transport : public Immovable {
 public:
  virtual void dispatch(Queue& queue, const Parcel& parcel) = 0;
  virtual void deliver(int device, Queue& queue, std::vector<Parcel> outgoing, std::vector<Parcel> incoming) = 0;
  /// Whether `deliver` blocks its queue until the other devices have called it too.
  virtual bool is_collective() const { return false; }
};

std::unique_ptr<Transport> make_transport(TransportKind kind, const Devices& devices);

/// Defined by nccl.cpp, or by no_nccl.cpp in a build without it.
std::unique_ptr<Transport> make_nccl_transport(const Devices& devices);
bool has_nccl();

}  // namespace seam
