// Queues are real threads, so ThreadSanitizer sees the very dependencies that a GPU's streams are given.
#include <fmt/format.h>

#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <new>
#include <thread>

#include "seam/device/device.hpp"
#include "seam/device/host.hpp"
#include "seam/kernels/host/rows.hpp"

namespace seam {
namespace {

using Clock = std::chrono::steady_clock;

struct CpuEvent final : Event {
  std::shared_future<Clock::time_point> reached;

  void synchronize() const override {
    if (reached.valid()) reached.wait();
  }
  double seconds_since(const Event& earlier) const override {
    return std::chrono::duration<double>(reached.get() - dynamic_cast<const CpuEvent&>(earlier).reached.get()).count();
  }
};

class CpuQueue final : public Queue {
 public:
  void run(std::function<void(Stream)> work) override {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(work));
    changed_.notify_one();
  }

  void record(Event& event) override {
    auto promise = std::make_shared<std::promise<Clock::time_point>>();
    dynamic_cast<CpuEvent&>(event).reached = promise->get_future();
    run([promise](Stream /*stream*/) { promise->set_value(Clock::now()); });
  }

  void wait(const Event& event) override {
    const auto& reached = dynamic_cast<const CpuEvent&>(event).reached;
    if (reached.valid()) run([reached](Stream /*stream*/) { reached.wait(); });
  }

  void synchronize() override {
    CpuEvent end;
    record(end);
    end.synchronize();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
      const auto batch = std::exchange(waiting_, {});
      lock.unlock();
      for (const auto& work : batch) work(nullptr);
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::function<void(Stream)>> waiting_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(int number) {
    info_.label = fmt::format("cpu {}", number), info_.model = "CPU thread", info_.number = number;
  }

  const DeviceInfo& info() const override { return info_; }
  std::size_t free_bytes() override { return host_free_bytes(); }
  const ArrayKernels& kernels() override { return host_array_kernels; }
  void make_current() override {}
  bool enable_peer(Device& /*other*/) override { return true; }

  Buffer allocate(std::size_t bytes) override {
    static constexpr std::align_val_t cache_line{64};
    return {static_cast<std::byte*>(operator new(bytes, cache_line)),
            [](std::byte* memory) { operator delete(memory, cache_line); }};
  }
  Buffer allocate_host(std::size_t bytes) override { return allocate(bytes); }

  std::unique_ptr<Queue> make_queue(Priority /*priority*/) override {
    start_kokkos();
    return std::make_unique<CpuQueue>();
  }
  std::unique_ptr<Event> make_event() override { return std::make_unique<CpuEvent>(); }

 private:
  DeviceInfo info_;
};

}  // namespace

std::shared_ptr<Device> make_cpu_device(int number) { return std::make_shared<CpuDevice>(number); }

}  // namespace seam
