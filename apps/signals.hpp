// The signals that ask a run to stop.
#pragma once

#include <string_view>

namespace seam {

/// From now on, SIGTERM, SIGINT and SIGUSR1 are only noted, and a closed pipe or a file past its limit is an error that
/// can be reported. Another SIGINT, a second or more after the first signal, ends the process.
void catch_stop_signals();
/// The first that has come, or 0.
int stop_signal();
std::string_view name_of_signal(int signal);

/// Thrown by all ranks once a run has stopped, and has said so.
struct Stopped {
  int signal;
};

}  // namespace seam
