// The transports that are plain copies: straight to the peer, or by way of pinned host memory.
#include "seam/transport/transport.hpp"

namespace seam {
namespace {

/// The sender pushes, since writes cross PCIe faster than reads do.
class Copies final : public Transport {
 public:
  Copies(Device& device, bool is_staged) : copy_bytes_(device.kernels().copy_bytes), is_staged_(is_staged) {}

  void dispatch(Queue& queue, const Parcel& parcel) override {
    copy(queue, is_staged_ ? parcel.relay : parcel.inbox, parcel.outbox, parcel);
  }

  void deliver(int /*device*/, Queue& queue, std::vector<Parcel> /*outgoing*/, std::vector<Parcel> incoming) override {
    if (!is_staged_) return;
    for (const Parcel& parcel : incoming) copy(queue, parcel.inbox, parcel.relay, parcel);
  }

 private:
  void copy(Queue& queue, std::byte* to, const std::byte* from, const Parcel& parcel) const {
    queue.run([=, copy_bytes = copy_bytes_](Stream stream) { copy_bytes(to, from, parcel.bytes, stream); });
  }

  decltype(ArrayKernels::copy_bytes) copy_bytes_;
  bool is_staged_;
};

}  // namespace

std::unique_ptr<Transport> make_transport(TransportKind kind, const Devices& devices) {
  if (kind == TransportKind::nccl) return make_nccl_transport(devices);
  return std::make_unique<Copies>(*devices.front(), kind == TransportKind::staged);
}

}  // namespace seam
