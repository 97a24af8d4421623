// Four emulated GPUs. The environment can change the machine:
//
//     SEAM_TEST_GPUS="1 3"            those that this process sees
//     SEAM_TEST_HOST=b                the machine that it is on
//     SEAM_TEST_FAULT="corrupt 0 1"   what the peer link from one GPU to another does: refuse, slow, corrupt or hang
//     SEAM_TEST_FAULT="hang 0 1 500"  the same, once it has carried that many messages
//     SEAM_TEST_FAULT="display 2"     a GPU that is slow and drives a display
//     SEAM_TEST_FAULT=even            all GPUs are so slow that they measure alike
#include <atomic>
#include <map>
#include <mutex>
#include <sstream>

#include "support/test_device.hpp"

namespace seam {
namespace {

using namespace std::chrono_literals;

std::string setting(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

struct Fault {
  Fault() { std::istringstream(setting("SEAM_TEST_FAULT", "")) >> kind >> from >> to >> sound_messages; }

  std::string kind;
  int from = -1, to = -1, sound_messages = 0;
};

/// Which GPU each stretch of device memory belongs to.
class Owners {
 public:
  Buffer note(Buffer memory, std::size_t bytes, int gpu) {
    if (!memory) return memory;
    const std::lock_guard lock(mutex_);
    by_end_[memory.get() + bytes] = {memory.get(), gpu};
    const auto release = [this, bytes, inner = memory.get_deleter()](std::byte* used) {
      const std::lock_guard again(mutex_);
      by_end_.erase(used + bytes), inner(used);
    };
    return {memory.release(), release};
  }

  /// -1 for the host.
  int of(const void* address) {
    const std::lock_guard lock(mutex_);
    const auto found = by_end_.upper_bound(address);
    return found != by_end_.end() && std::less_equal<const void*>{}(found->second.first, address) ? found->second.second
                                                                                                  : -1;
  }

 private:
  std::mutex mutex_;
  std::map<const void*, std::pair<const void*, int>> by_end_;
} owners;

class Gpu final : public test::TestDevice {
 public:
  explicit Gpu(int number) : TestDevice(make_cpu_device(number)), number_(number) {
    const std::string digit = std::to_string(number);
    DeviceInfo& gpu = info();
    gpu.host = setting("SEAM_TEST_HOST", gpu.host);
    gpu.label = "gpu " + digit, gpu.model = "emulated GPU", gpu.cuda_ordinal = number;
    gpu.pci_address = "0000:0" + digit + ":00.0", gpu.uuid = "GPU-" + gpu.host + digit;
    gpu.multiprocessors = 2, gpu.shared_bytes = 227 << 10;
    info().drives_display = fault_.kind == "display" && fault_.from == number;
    memory = 1 << 30;
    delay = info().drives_display ? 20ms : fault_.kind == "even" ? 10ms : 0ms;
    if (fault_.kind.empty()) return;

    kernels_.copy_boxes = [this](std::span<const BoxCopy> copies, Stream stream) {
      host_array_kernels.copy_boxes(copies, stream);
      for (const BoxCopy& copy : copies) after_writing(copy.to);
    };
    kernels_.copy_bytes = [this](void* to, const void* from, std::size_t bytes, Stream stream) {
      host_array_kernels.copy_bytes(to, from, bytes, stream);
      after_writing(to);
    };
  }

  const ArrayKernels& kernels() override { return kernels_; }
  bool enable_peer(Device& other) override { return !refuses(other.info().cuda_ordinal); }
  Buffer allocate(std::size_t bytes) override { return owners.note(TestDevice::allocate(bytes), bytes, number_); }

  Loan lend(Memory kind, std::size_t bytes) override {
    Loan loan = TestDevice::lend(kind, bytes);
    loan.ticket.handle.back() = static_cast<char>(number_);
    if (kind == Memory::device) loan.memory = owners.note(std::move(loan.memory), bytes, number_);
    return loan;
  }
  Buffer borrow(Memory kind, const Ticket& ticket) override {
    const int owner = static_cast<unsigned char>(ticket.handle.back());
    if (kind == Memory::host) return TestDevice::borrow(kind, ticket);
    return refuses(owner) ? nullptr : owners.note(TestDevice::borrow(kind, ticket), ticket.bytes, owner);
  }

 private:
  bool is_faulty(int peer) const { return fault_.from == number_ && fault_.to == peer; }
  bool refuses(int peer) const { return is_faulty(peer) && fault_.kind == "refuse"; }

  void after_writing(void* to) {
    const int owner = owners.of(to);
    if (owner < 0) std::this_thread::sleep_for(4ms);  // so that a sound peer link is clearly the faster
    if (owner < 0 || !is_faulty(owner) || ++messages_ <= fault_.sound_messages) return;
    if (fault_.kind == "slow") std::this_thread::sleep_for(40ms);
    if (fault_.kind == "corrupt") static_cast<std::byte*>(to)[3] ^= std::byte{4};
    if (fault_.kind == "hang") std::this_thread::sleep_for(24h);
  }

  int number_;
  Fault fault_;
  ArrayKernels kernels_ = host_array_kernels;
  std::atomic<int> messages_ = 0;
};

}  // namespace

GpuSearch find_gpus() {
  GpuSearch search{{}, "none is emulated"};
  std::istringstream numbers(setting("SEAM_TEST_GPUS", "0 1 2 3"));
  for (int number = 0; numbers >> number;) search.gpus.push_back(std::make_shared<Gpu>(number));
  return search;
}

}  // namespace seam
