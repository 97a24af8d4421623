// Devices that can be planned for, and not driven.
#include <stdexcept>

#include "seam/device/device.hpp"

namespace seam {
namespace {

class RemoteDevice final : public Device {
 public:
  RemoteDevice(DeviceInfo info, std::size_t free_bytes, std::shared_ptr<Device> like = nullptr)
      : Device(std::move(info)), free_bytes_(free_bytes), like_(std::move(like)) {}

  std::size_t free_bytes() override { return free_bytes_; }
  const ArrayKernels& kernels() override { refuse(); }
  void make_current() override { like_ ? like_->make_current() : refuse(); }
  bool enable_peer(Device& /*other*/) override { refuse(); }
  Buffer allocate(std::size_t /*bytes*/) override { refuse(); }
  Buffer allocate_host(std::size_t /*bytes*/) override { refuse(); }
  Loan lend(Memory /*memory*/, std::size_t /*bytes*/) override { refuse(); }
  Buffer borrow(Memory /*memory*/, const Ticket& /*ticket*/) override { refuse(); }
  std::unique_ptr<Queue> make_queue(Priority /*priority*/) override { refuse(); }
  std::unique_ptr<Event> make_event() override { refuse(); }

 private:
  [[noreturn]] void refuse() const { throw std::logic_error(info().label + " is not driven by this process"); }

  std::size_t free_bytes_;
  std::shared_ptr<Device> like_;
};

}  // namespace

std::shared_ptr<Device> make_remote_device(DeviceInfo info, std::size_t free_bytes) {
  info.is_remote = true;
  return std::make_shared<RemoteDevice>(std::move(info), free_bytes);
}

std::shared_ptr<Device> make_supposed_device(DeviceInfo info, std::shared_ptr<Device> like) {
  return std::make_shared<RemoteDevice>(std::move(info), 0, std::move(like));
}

}  // namespace seam
