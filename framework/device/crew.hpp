// How the host threads of different devices hand events to each other.
#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "seam/device/device.hpp"

namespace seam {

/// Thrown in the threads that were waiting for one that failed.
struct Abandoned {};

/// The host threads that drive a job. Every wait of one for another goes through here, so a failure ends them all.
class Crew {
 public:
  /// Runs `task(i)` on a thread each, and rethrows the first failure.
  void run(int size, const std::function<void(int)>& task);

  template <class Change>
  void announce(Change&& change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  template <class Condition>
  void await(Condition&& condition) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failed_ || condition(); });
    if (!condition()) throw Abandoned{};
  }

  /// Waits for all members, and gives each the largest of their values. After a failure, all return or none does.
  std::uint64_t meet(std::uint64_t value = 0);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool failed_ = false;
  int size_ = 0, arrived_ = 0;
  std::int64_t meetings_ = 0;
  std::uint64_t gathered_ = 0, agreed_ = 0;
};

/// A point that one device's queue passes once a round, for other devices' queues to wait for. An event that has not
/// been recorded counts as complete, so a waiter's thread first waits until it has been.
class Signal {
 public:
  /// The poster may be this many rounds ahead of its slowest waiter's thread, and no more.
  static constexpr int slots = 2;

  Signal(Device& device, Crew& crew) : crew_(crew), events_{device.make_event(), device.make_event()} {}

  void post(Queue& queue, std::int64_t round) {
    queue.record(*events_[round % slots]);
    crew_.announce([&] { posted_ = round; });
  }

  void await(Queue& queue, std::int64_t round) const {
    if (round < 0) return;
    crew_.await([&] { return posted_ >= round; });
    queue.wait(*events_[round % slots]);
  }

 private:
  Crew& crew_;
  std::array<std::unique_ptr<Event>, slots> events_;
  std::int64_t posted_ = -1;
};

}  // namespace seam
