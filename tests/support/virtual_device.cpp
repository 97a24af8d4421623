#include "support/virtual_device.hpp"

#include <future>
#include <map>
#include <mutex>

#include "support/test_device.hpp"

namespace seam::test {
namespace {

/// What all devices know of the time.
struct VirtualWorld {
  std::mutex mutex;
  std::map<std::pair<Flag*, Flag>, double> posted;
  /// When the host got past each device's nth wait for a queue. All devices wait equally often, and then meet.
  std::vector<double> host{0};
};

thread_local double queue_time = 0;

struct VirtualEvent final : Event {
  std::shared_future<double> time;

  void synchronize() const override {
    if (time.valid()) time.wait();
  }
  double seconds_since(const Event& earlier) const override {
    return time.get() - dynamic_cast<const VirtualEvent&>(earlier).time.get();
  }
  double await_host_time() const override { return time.get(); }
};

class VirtualQueue final : public Queue {
 public:
  VirtualQueue(std::unique_ptr<Queue> inner, std::shared_ptr<VirtualWorld> world, std::size_t& waits)
      : world_(std::move(world)), waits_(waits), inner_(std::move(inner)) {}

  void run(Work work) override {
    const std::lock_guard lock(world_->mutex);
    inner_->run([issued = world_->host[waits_], work = std::move(work)](Stream stream) {
      queue_time = std::max(queue_time, issued);
      work(stream);
    });
  }

  void record(Event& event) override {
    const auto promise = std::make_shared<std::promise<double>>();
    dynamic_cast<VirtualEvent&>(event).time = promise->get_future();
    run([promise](Stream /*stream*/) { promise->set_value(queue_time); });
  }
  void wait(const Event& event) override {
    run([time = dynamic_cast<const VirtualEvent&>(event).time](Stream /*stream*/) {
      queue_time = std::max(queue_time, time.get());
    });
  }

  void synchronize() override {
    VirtualEvent end;
    record(end);
    const double time = end.time.get();
    const std::lock_guard lock(world_->mutex);
    world_->host.resize(std::max(world_->host.size(), ++waits_ + 1));
    world_->host[waits_] = std::max(world_->host[waits_], time);
  }

  void post(const Flags& flags, Flag value) override {
    with_world([=](VirtualWorld& world) {
      for (Flag* flag : flags) world.posted[{flag, value}] = queue_time;
    });
    inner_->post(flags, value);
  }
  void await(const Flags& flags, Flag value) override {
    inner_->await(flags, value);
    with_world([=](VirtualWorld& world) {
      for (Flag* flag : flags) queue_time = std::max(queue_time, world.posted[{flag, value}]);
    });
  }

  Work capture(const std::function<void()>& /*issue*/, const Flag* /*later*/) override {
    throw std::logic_error("a virtual device has no graphs");
  }

 private:
  void with_world(const std::function<void(VirtualWorld&)>& act) {
    run([act, world = world_](Stream /*stream*/) {
      const std::lock_guard lock(world->mutex);
      act(*world);
    });
  }

  std::shared_ptr<VirtualWorld> world_;
  std::size_t& waits_;
  std::unique_ptr<Queue> inner_;
};

class VirtualDevice final : public TestDevice {
 public:
  VirtualDevice(int number, std::shared_ptr<VirtualWorld> world)
      : TestDevice(make_cpu_device(number)), world_(std::move(world)) {
    kernels_.stamp_time = [](std::int64_t* stamp, Stream /*stream*/) { *stamp = std::llround(queue_time * 1e9); };
    kernels_.hold = [](const std::int64_t* stamp, double seconds, Stream /*stream*/) {
      queue_time = std::max(queue_time, 1e-9 * static_cast<double>(*stamp) + seconds);
    };
  }

  const ArrayKernels& kernels() override { return kernels_; }
  std::unique_ptr<Event> make_event() override { return std::make_unique<VirtualEvent>(); }
  std::unique_ptr<Queue> make_queue(Priority priority) override {
    return std::make_unique<VirtualQueue>(TestDevice::make_queue(priority), world_, waits_);
  }

 private:
  ArrayKernels kernels_ = host_array_kernels;
  std::shared_ptr<VirtualWorld> world_;
  std::size_t waits_ = 0;
};

}  // namespace

Devices virtual_devices(int count) {
  const auto world = std::make_shared<VirtualWorld>();
  Devices devices;
  for (int i = 0; i < count; ++i) devices.push_back(std::make_shared<VirtualDevice>(i, world));
  return devices;
}

}  // namespace seam::test
