#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>

#include "seam/device/device.hpp"

namespace seam {

/// A bar on stderr if that is a terminal, and otherwise a line now and then for the log.
class Progress : Immovable {
 public:
  Progress(bool is_shown, double first_share) : is_shown_(is_shown), first_share_(first_share) {}
  ~Progress() override {
    if (is_terminal_) static_cast<void>(std::fputs("\r\033[K", stderr));
  }

  void show(std::int64_t step, double share) {
    using namespace std::chrono_literals;
    constexpr std::size_t width = 30;
    const auto now = Clock::now();
    if (!is_shown_ || share <= first_share_ || now - shown_ < (is_terminal_ ? 100ms : 30'000ms)) return;
    shown_ = now;
    const double left = std::chrono::duration<double>(now - begin_).count() * (1 - share) / (share - first_share_);
    const std::string line = fmt::format("{}[{:<{}}] step {}, {:.0f}%, {:.0f} s left{}", is_terminal_ ? "\r" : "",
                                         std::string(static_cast<std::size_t>(share * width), '#'), width, step,
                                         100 * share, left, is_terminal_ ? "\033[K" : "\n");
    static_cast<void>(std::fputs(line.c_str(), stderr));  // a log that cannot be written must not end the run
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_shown_;
  double first_share_;
  bool is_terminal_ = is_shown_ && isatty(STDERR_FILENO) != 0;
  Clock::time_point begin_ = Clock::now(), shown_ = begin_;
};

}  // namespace seam
