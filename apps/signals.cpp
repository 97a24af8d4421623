#include "seam/apps/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "seam/device/device.hpp"

namespace seam {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<double> first_seconds = HUGE_VAL;

void note_signal(int signal) {
  constexpr std::string_view notice = "\nStopping. Another Ctrl-C gives up what is not saved yet.\n";
  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) {
    first_seconds = host_seconds();
    const int error = errno;
    if (signal == SIGINT && write(STDERR_FILENO, notice.data(), notice.size()) < 0) errno = error;
  } else if (signal == SIGINT && host_seconds() > first_seconds + 1) {  // launchers pass one signal on twice
    _exit(128 + signal);
  }
}

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = note_signal, action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) sigaction(signal, &action, nullptr);
  action.sa_handler = SIG_IGN;
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaction(signal, &action, nullptr);
}

int stop_signal() { return first_signal; }

std::string_view name_of_signal(int signal) {
  return signal == SIGTERM ? "SIGTERM" : signal == SIGINT ? "SIGINT" : "SIGUSR1";
}

}  // namespace seam
