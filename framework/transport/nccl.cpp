#include <nccl.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "seam/transport/transport.hpp"

namespace seam {
namespace {

void check(ncclResult_t status, const char* doing) {
  if (status != ncclSuccess)
    throw std::runtime_error(std::string("NCCL failed while ") + doing + ": " + ncclGetErrorString(status) +
                             "; try --transport copy");
}

/// NCCL has no tags and matches by order. With one parcel for each pair of devices, there is no order to get wrong.
class Nccl final : public Transport {
 public:
  explicit Nccl(const Devices& devices) : ranks_(devices.size()) {
    std::vector<int> ordinals;
    for (const auto& device : devices) ordinals.push_back(device->info().cuda_ordinal);
    check(ncclCommInitAll(ranks_.data(), static_cast<int>(ranks_.size()), ordinals.data()), "starting");
  }

  ~Nccl() override {
    for (ncclComm_t rank : ranks_) ncclCommDestroy(rank);
  }

  void dispatch(Queue& /*queue*/, const Parcel& /*parcel*/) override {}

  /// A send blocks until it is received, so all of a device's sends and receives must form one group.
  void deliver(int device, Queue& queue, std::vector<Parcel> outgoing, std::vector<Parcel> incoming) override {
    queue.run([rank = ranks_[device], sends = std::move(outgoing), receives = std::move(incoming)](Stream handle) {
      auto* stream = static_cast<cudaStream_t>(handle);
      check(ncclGroupStart(), "opening a group");
      for (const Parcel& parcel : sends)
        check(ncclSend(parcel.outbox, parcel.bytes, ncclChar, parcel.to, rank, stream), "sending");
      for (const Parcel& parcel : receives)
        check(ncclRecv(parcel.inbox, parcel.bytes, ncclChar, parcel.from, rank, stream), "receiving");
      check(ncclGroupEnd(), "exchanging ghosts");
    });
  }

  bool is_collective() const override { return true; }

 private:
  std::vector<ncclComm_t> ranks_;
};

}  // namespace

std::unique_ptr<Transport> make_nccl_transport(const Devices& devices) { return std::make_unique<Nccl>(devices); }

bool has_nccl() { return true; }

}  // namespace seam
