// Queues are real threads, so ThreadSanitizer sees the very dependencies that a GPU's streams are given.
#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <new>
#include <thread>

#include "seam/device/guest.hpp"
#include "seam/device/host.hpp"
#include "seam/device/shared_memory.hpp"

namespace seam {
namespace {

struct CpuEvent final : Event {
  std::shared_future<double> reached;

  void synchronize() const override {
    if (reached.valid()) reached.wait();
  }
  double seconds_since(const Event& earlier) const override {
    return reached.get() - dynamic_cast<const CpuEvent&>(earlier).reached.get();
  }
  double await_host_time() const override { return reached.get(); }
};

/// A graph is all the work in the order in which it was issued, which satisfies every event.
struct Recording {
  std::vector<Work> work;
  const Flag* later;
};
thread_local Recording* recording = nullptr;

/// Polls, since the poster may be another process.
void await_flag(Flag& flag, Flag value) {
  for (int tries = 0; std::atomic_ref(flag).load(std::memory_order_acquire) < value; tries += tries < 1000 ? 1 : 0)
    tries < 1000 ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::microseconds(50));
}

/// Does its work at once, on the calling thread.
class CpuQueue : public Queue {
 public:
  void run(Work work) override { work(nullptr); }

  void record(Event& event) override {
    if (recording != nullptr) return;
    auto promise = std::make_shared<std::promise<double>>();
    dynamic_cast<CpuEvent&>(event).reached = promise->get_future();
    run([promise](Stream /*stream*/) { promise->set_value(host_seconds()); });
  }

  void wait(const Event& event) override {
    const auto& reached = dynamic_cast<const CpuEvent&>(event).reached;
    if (reached.valid() && recording == nullptr) run([reached](Stream /*stream*/) { reached.wait(); });
  }

  void synchronize() override {
    CpuEvent end;
    record(end);
    end.synchronize();
  }

  void post(const Flags& flags, Flag value) override {
    on_each(flags, value, [](Flag& flag, Flag now) { std::atomic_ref(flag).store(now, std::memory_order_release); });
  }
  void await(const Flags& flags, Flag value) override { on_each(flags, value, await_flag); }

  Work capture(const std::function<void()>& issue, const Flag* later) override {
    const auto graph = std::make_shared<Recording>(Recording{{}, later});
    const std::unique_ptr<Recording, void (*)(Recording*)> until_done(recording = graph.get(),
                                                                      [](Recording* /*done*/) { recording = nullptr; });
    issue();
    return [graph](Stream stream) {
      for (const Work& work : graph->work) work(stream);
    };
  }

 private:
  void on_each(const Flags& flags, Flag value, void (*act)(Flag&, Flag)) {
    if (flags.empty()) return;
    run([=, later = recording != nullptr ? recording->later : nullptr](Stream /*stream*/) {
      for (Flag* flag : flags) act(*flag, value + (later != nullptr ? *later : 0));
    });
  }
};

class ThreadQueue final : public CpuQueue {
 public:
  void run(Work work) override {
    if (recording != nullptr) return recording->work.push_back(std::move(work));
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(work));
    changed_.notify_one();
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
  std::vector<Work> waiting_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(int number) : Device({}) {
    info().label = fmt::format("cpu {}", number), info().model = "CPU thread", info().number = number;
    info().host = host_name();
  }

  std::size_t free_bytes() override { return host_free_bytes(); }
  const ArrayKernels& kernels() override { return host_array_kernels; }
  void make_current() override {}
  bool enable_peer(Device& /*other*/) override { return true; }

  Buffer allocate(std::size_t bytes) override {
    static constexpr std::align_val_t cache_line{64};
    Buffer buffer{static_cast<std::byte*>(operator new(bytes, cache_line)),
                  [](std::byte* memory) { operator delete(memory, cache_line); }};
    prefer_huge_pages(buffer.get(), bytes);
    return buffer;
  }
  Buffer allocate_host(std::size_t bytes) override { return allocate(bytes); }
  Loan lend(Memory /*memory*/, std::size_t bytes) override { return lend_host_memory(bytes); }
  Buffer borrow(Memory /*memory*/, const Ticket& ticket) override { return borrow_host_memory(ticket); }

  std::unique_ptr<Queue> make_queue(Priority /*priority*/) override { return std::make_unique<ThreadQueue>(); }
  std::unique_ptr<Event> make_event() override { return std::make_unique<CpuEvent>(); }
};

}  // namespace

std::shared_ptr<Device> make_cpu_device(int number) { return std::make_shared<CpuDevice>(number); }

std::unique_ptr<Queue> borrow_thread() { return std::make_unique<CpuQueue>(); }

}  // namespace seam
