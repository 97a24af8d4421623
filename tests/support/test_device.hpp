// A device that behaves as another does, but for what a test changes.
#pragma once

#include <chrono>
#include <random>
#include <thread>

#include "seam/device/device.hpp"

namespace seam::test {

/// Stalls at random before its work and its events, so that a missing dependency shows.
class JitteryQueue final : public Queue {
 public:
  JitteryQueue(std::unique_ptr<Queue> inner, unsigned seed) : inner_(std::move(inner)), random_(seed) {}

  void run(std::function<void(Stream)> work) override { stall(), inner_->run(std::move(work)); }
  void record(Event& event) override { stall(), inner_->record(event); }
  void wait(const Event& event) override { inner_->wait(event); }
  void synchronize() override { inner_->synchronize(); }

 private:
  void stall() {
    if (random_() % 8 != 0) return;
    inner_->run([time = std::chrono::microseconds(random_() % 500)](Stream) { std::this_thread::sleep_for(time); });
  }

  std::unique_ptr<Queue> inner_;
  std::mt19937 random_;
};

class TestDevice : public Device {
 public:
  explicit TestDevice(std::shared_ptr<Device> inner) : description(inner->info()), inner_(std::move(inner)) {}

  const DeviceInfo& info() const override { return description; }
  std::size_t free_bytes() override { return memory != 0 ? memory : inner_->free_bytes(); }
  const ArrayKernels& kernels() override { return inner_->kernels(); }
  void make_current() override { inner_->make_current(); }
  bool enable_peer(Device& other) override { return &other != refused_peer && inner_->enable_peer(other); }
  Buffer allocate_host(std::size_t bytes) override { return inner_->allocate_host(bytes); }
  std::unique_ptr<Event> make_event() override { return inner_->make_event(); }

  Buffer allocate(std::size_t bytes) override {
    allocated += bytes;
    return inner_->allocate(bytes);
  }
  std::unique_ptr<Queue> make_queue(Priority priority) override {
    auto queue = inner_->make_queue(priority);
    if (jitter_seed == 0) return queue;
    return std::make_unique<JitteryQueue>(std::move(queue), jitter_seed++);
  }

  DeviceInfo description;
  std::size_t memory = 0;    // 0 for the real amount
  unsigned jitter_seed = 0;  // 0 for no delays
  const Device* refused_peer = nullptr;
  std::size_t allocated = 0;

 private:
  std::shared_ptr<Device> inner_;
};

}  // namespace seam::test
