#include "seam/exchange/fabric.hpp"

#include "seam/device/watchdog.hpp"

namespace seam {

Fabric::Fabric(Devices devices) : devices_(std::move(devices)), ranks_(Ranks::holding(devices_)) {
  for (int device = 0; device < std::ssize(devices_); ++device)
    if (is_local(device)) local_.push_back(device);
}

Transport& Fabric::transport(TransportKind kind) {
  auto& transport = transports_[kind];
  if (!transport) transport = make_transport(kind, devices_);
  return *transport;
}

void Fabric::on_each_device(const std::function<void(int)>& task) {
  crew_.run(static_cast<int>(local_.size()), [&](int member) { fail_together(ranks_, [&] { task(local_[member]); }); });
}

std::uint64_t Fabric::meet(int device, std::uint64_t value) {
  value = crew_.meet(value);
  return ranks_.are_several() ? crew_.meet(device == local_.front() ? ranks_.greatest(value) : 0) : value;
}

}  // namespace seam
