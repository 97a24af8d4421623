// The transports that are made of plain copies: straight to the peer, or by way of pinned host memory.
#include <set>

#include "seam/device/ranks.hpp"
#include "seam/transport/transport.hpp"

namespace seam {
namespace {

/// The sender pushes, since writes cross PCIe faster than reads do.
class Copies final : public Transport {
 public:
  Copies(TransportKind kind, Devices devices) : kind_(kind), devices_(std::move(devices)) {
    for (const auto& device : devices_) kernels_.push_back(device->info().is_remote ? nullptr : &device->kernels());
    if (kind != TransportKind::mpi) return;
    const Ranks ranks = Ranks::holding(devices_);
    communicator_ = ranks.are_several() ? ranks.communicator() : mpi::self();
    if (std::ssize(devices_) > ranks.count()) communicator_->require_threads("where a rank has several devices");
  }

  void dispatch(Queue& queue, const Parcel& parcel) override {
    copy(parcel.from, queue, passes_host(kind_) ? parcel.leaving : parcel.inbox, parcel.outbox, parcel.bytes);
  }

  void deliver(int device, Queue& queue, std::vector<Parcel> outgoing, std::vector<Parcel> incoming) override {
    if (kind_ == TransportKind::mpi) {
      queue.synchronize();  // the interior, on another queue, goes on
      communicator_->transfer(letters(outgoing, &Parcel::to, &Parcel::leaving),
                              letters(incoming, &Parcel::from, &Parcel::arriving));
    }
    for (const Parcel& parcel : incoming) copy(device, queue, parcel.inbox, parcel.arriving, parcel.bytes);
  }

 private:
  void copy(int device, Queue& queue, std::byte* to, const std::byte* from, std::size_t bytes) const {
    queue.run([=, kernels = kernels_[device]](Stream stream) { kernels->copy_bytes(to, from, bytes, stream); });
  }

  int rank_of(int device) const { return communicator_->count() > 1 ? devices_[device]->info().rank : 0; }

  std::vector<mpi::Letter> letters(const std::vector<Parcel>& parcels, int Parcel::*peer,
                                   std::byte* Parcel::*memory) const {
    std::vector<mpi::Letter> all;
    all.reserve(parcels.size());
    for (const Parcel& parcel : parcels)
      all.push_back({rank_of(parcel.*peer), mpi::first_link_tag + parcel.link, {parcel.*memory, parcel.bytes}});
    return all;
  }

  TransportKind kind_;
  Devices devices_;
  std::vector<const ArrayKernels*> kernels_;
  std::shared_ptr<mpi::Communicator> communicator_;
};

}  // namespace

std::string_view obstacle_to(TransportKind kind, const Devices& devices) {
  if (kind == TransportKind::mpi && !mpi::is_built_in()) return "this build has no MPI";
  if (kind != TransportKind::nccl) return "";
  if (!has_nccl()) return "this build has no NCCL";
  std::set<std::pair<int, std::string>> gpus;
  for (const auto& device : devices)
    if (const DeviceInfo& info = device->info(); !info.is_gpu() || !gpus.emplace(info.rank, info.uuid).second)
      return "nccl needs GPUs, each named once in run.devices";
  return "";
}

std::unique_ptr<Transport> make_transport(TransportKind kind, const Devices& devices) {
  if (kind == TransportKind::nccl) return make_nccl_transport(devices);
  return std::make_unique<Copies>(kind, devices);
}

}  // namespace seam
