// A device that behaves as another does, but for what a test changes.
#pragma once

#include <chrono>
#include <random>
#include <thread>

#include "seam/device/device.hpp"

namespace seam::test {

/// Stalls before its work and its signals: for a given time before all work, and at random, so that a missing
/// dependency shows.
class SlowQueue final : public Queue {
 public:
  SlowQueue(std::unique_ptr<Queue> inner, unsigned seed, std::chrono::microseconds delay)
      : inner_(std::move(inner)), is_random_(seed != 0), random_(seed), delay_(delay) {}

  void run(Work work) override { sleep(delay_), stall(), inner_->run(std::move(work)); }
  void record(Event& event) override { stall(), inner_->record(event); }
  void wait(const Event& event) override { inner_->wait(event); }
  void synchronize() override { inner_->synchronize(); }
  void post(const Flags& flags, Flag value) override { stall(), inner_->post(flags, value); }
  void await(const Flags& flags, Flag value) override { inner_->await(flags, value); }
  Work capture(const std::function<void()>& issue, const Flag* later) override { return inner_->capture(issue, later); }

 private:
  void stall() {
    if (is_random_ && random_() % 8 == 0) sleep(std::chrono::microseconds(random_() % 500));
  }
  void sleep(std::chrono::microseconds time) {
    if (time.count() > 0) inner_->run([time](Stream) { std::this_thread::sleep_for(time); });
  }

  std::unique_ptr<Queue> inner_;
  bool is_random_;
  std::mt19937 random_;
  std::chrono::microseconds delay_;
};

class TestDevice : public Device {
 public:
  explicit TestDevice(std::shared_ptr<Device> inner) : Device(inner->info()), inner_(std::move(inner)) {}

  std::size_t free_bytes() override { return memory != 0 ? memory : inner_->free_bytes(); }
  const ArrayKernels& kernels() override { return inner_->kernels(); }
  void make_current() override { inner_->make_current(); }
  bool enable_peer(Device& other) override { return inner_->enable_peer(other); }
  Buffer allocate_host(std::size_t bytes) override { return inner_->allocate_host(bytes); }
  Loan lend(Memory kind, std::size_t bytes) override { return inner_->lend(kind, bytes); }
  Buffer borrow(Memory kind, const Ticket& ticket) override { return inner_->borrow(kind, ticket); }
  std::unique_ptr<Event> make_event() override { return inner_->make_event(); }

  Buffer allocate(std::size_t bytes) override {
    allocated += bytes;
    return inner_->allocate(bytes);
  }
  std::unique_ptr<Queue> make_queue(Priority priority) override {
    return std::make_unique<SlowQueue>(inner_->make_queue(priority), jitter_seed == 0 ? 0 : jitter_seed++, delay);
  }

  std::size_t memory = 0;    // 0 for the real amount
  unsigned jitter_seed = 0;  // 0 for no delays
  std::chrono::microseconds delay{};
  std::size_t allocated = 0;

 private:
  std::shared_ptr<Device> inner_;
};

}  // namespace seam::test
