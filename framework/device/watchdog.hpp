// Ends a job that cannot end by itself. A hung copy cannot be cancelled and blocks every destructor, and an exception
// in one rank leaves the others waiting for it.
#pragma once

#include <functional>
#include <string>
#include <thread>

#include "seam/device/failure.hpp"
#include "seam/device/ranks.hpp"

namespace seam {

/// To stderr, after all that has gone to stdout.
void print(const Failure& failure);

/// Prints one message and ends all ranks, without unwinding. Any thread of any rank may call it.
[[noreturn]] void end_job(const Failure& failure);

/// Runs `task`. If it throws while other ranks may be waiting for this one, that ends the job.
template <class Task>
void fail_together(const Ranks& ranks, Task&& task) {
  try {
    task();
  } catch (const std::exception& error) {
    if (ranks.are_several()) end_job(Failure::from(error));
    throw;
  }
}

constexpr double default_timeout = 60;
/// How many seconds a link or a rank may stay silent. An exchange keeps the value that it was made under.
double timeout();
void set_timeout(double seconds);

/// Sets the timeout for as long as it lives.
class TimeoutScope : Immovable {
 public:
  explicit TimeoutScope(double seconds) { set_timeout(seconds); }
  ~TimeoutScope() override { set_timeout(before_); }

 private:
  double before_ = timeout();
};

/// Calls `look` again and again on a thread of its own, with the seconds that it has been watching. It counts its own
/// rounds, so the time that a job spends suspended does not count.
class Patrol {
 public:
  explicit Patrol(std::function<void(double)> look);

 private:
  std::jthread thread_;
};

/// Ends the job with `message` unless it is destroyed within the timeout.
Patrol deadline(std::string message);

/// While it lives, ranks check that the others still answer, and `end_job` reaches them all.
class Lookout : Immovable {
 public:
  explicit Lookout(const Ranks& ranks);
  /// All ranks get here only if none has failed.
  ~Lookout() override;

 private:
  struct Watch;
  std::unique_ptr<Watch> watch_;
};

}  // namespace seam
