#include "seam/study/child.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "seam/device/watchdog.hpp"

namespace seam {
namespace {

// A record is one of these, its text, and a zero.
enum Kind : char { line = 'l', done = 'd', refused = 'r', failed = 'f' };

[[noreturn]] void be_child(const std::function<void(const LineSink&)>& work, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  set_timeout(HUGE_VAL);  // the parent keeps the time
  const auto say = [&](Kind kind, const std::string& text) { dprintf(pipe, "%c%s%c", kind, text.c_str(), 0); };
  try {
    work([&](const std::string& text) { say(line, text); });
    say(done, "");
  } catch (const std::exception& error) {
    say(Failure::from(error).status == 2 ? refused : failed, error.what());
  }
  _exit(0);
}

/// A process that is stuck in the driver may never end, so it is not waited for.
struct Child : Immovable {
  pid_t id = 0;
  int pipe = 0;

  ~Child() override { kill(id, SIGKILL), waitpid(id, nullptr, WNOHANG), close(pipe); }
};

}  // namespace

Ending run_in_child(const std::function<void(const LineSink&)>& work, const LineSink& take, double seconds) {
  std::array<int, 2> ends{};
  static_cast<void>(std::fflush(nullptr));
  const pid_t id = pipe(ends.data()) == 0 ? fork() : -1;
  if (id < 0) throw std::system_error(errno, std::generic_category(), "cannot start a child process");
  if (id == 0) be_child(work, ends[1]);
  close(ends[1]);
  Child child;
  child.id = id, child.pipe = ends[0];

  std::string record;
  for (pollfd wanted{child.pipe, POLLIN, 0}; poll(&wanted, 1, static_cast<int>(std::min(seconds, 1e6) * 1000)) != 0;) {
    char letter = 0;
    if (read(child.pipe, &letter, 1) != 1) return Ending::died;
    record += letter;
    if (letter != 0) continue;
    const std::string text = record.substr(1, record.size() - 2);
    if (record.front() == done) return Ending::done;
    if (record.front() == refused) throw InputError(text);
    if (record.front() == failed) throw std::runtime_error(text);
    take(text);
    record.clear();
  }
  return Ending::hung;
}

}  // namespace seam
