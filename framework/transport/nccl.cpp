#include <nccl.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "seam/device/watchdog.hpp"
#include "seam/transport/transport.hpp"

namespace seam {
namespace {

void check(ncclResult_t status, const char* doing) {
  if (status != ncclSuccess)
    throw std::runtime_error(std::string("NCCL failed while ") + doing + ": " + ncclGetErrorString(status) +
                             "; NCCL_DEBUG=WARN shows why, and --transport mpi or staged avoids it");
}

/// NCCL has no tags and matches by order. With one parcel for each pair of devices, there is no order to get wrong.
class Nccl final : public Transport {
 public:
  explicit Nccl(const Devices& devices) : ranks_(devices.size()) {
    const Patrol limit = deadline("NCCL did not start in time; try another --transport, or set NCCL_SOCKET_IFNAME");
    const Ranks processes = Ranks::holding(devices);
    std::vector<ncclUniqueId> id(processes.is_first() ? 1 : 0);
    if (processes.is_first()) check(ncclGetUniqueId(id.data()), "starting");
    id = processes.gather(id);
    const auto count = static_cast<int>(devices.size());
    check(ncclGroupStart(), "starting");
    for (int i = 0; i < count; ++i) {
      if (devices[i]->info().is_remote) continue;
      devices[i]->make_current();
      check(ncclCommInitRank(&ranks_[i], count, id.front(), i), "starting");
    }
    check(ncclGroupEnd(), "starting");
  }

  /// After a failure, ending in order would wait for ranks that will not come.
  ~Nccl() override {
    for (ncclComm_t rank : ranks_)
      if (rank != nullptr) std::uncaught_exceptions() > 0 ? ncclCommAbort(rank) : ncclCommDestroy(rank);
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

 private:
  std::vector<ncclComm_t> ranks_;
};

}  // namespace

std::unique_ptr<Transport> make_nccl_transport(const Devices& devices) { return std::make_unique<Nccl>(devices); }

bool has_nccl() { return true; }

}  // namespace seam
