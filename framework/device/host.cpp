#include "seam/device/host.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <fstream>
#include <limits>
#include <memory>
#include <mutex>
#include <sstream>
#include <thread>
#include <vector>

namespace seam {
namespace {

void bind_to(const std::vector<int>& cpus) {
  cpu_set_t set{};
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  if (!cpus.empty()) sched_setaffinity(0, sizeof set, &set);
}

}  // namespace

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::vector<int> host_cpus() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  return cpus;
}

int host_threads() { return std::max(1, static_cast<int>(host_cpus().size())); }

std::vector<int> host_cpus_in(const std::string& list) {
  const std::vector<int> allowed = host_cpus();
  std::vector<int> wanted;
  std::istringstream ranges(list);
  for (int first = 0; ranges >> first; ranges.ignore()) {
    int last = first;
    if (ranges.peek() == '-') ranges.ignore() >> last;
    std::copy_if(allowed.begin(), allowed.end(), std::back_inserter(wanted),
                 [&](int cpu) { return cpu >= first && cpu <= last; });
  }
  return wanted;
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = 1 << 21;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

OnCpus::OnCpus(const std::string& list) { bind_to(host_cpus_in(list)); }
OnCpus::~OnCpus() { bind_to(allowed_); }

std::size_t host_free_bytes() {
  std::ifstream table("/proc/meminfo");
  std::size_t kibibytes = 0;
  for (std::string word; table >> word;)
    if (word == "MemAvailable:" && table >> kibibytes) return kibibytes * 1024;
  return std::numeric_limits<std::size_t>::max();
}

void run_together(int count, const std::function<void(int)>& task) {
  std::exception_ptr failure;
  std::once_flag first;
  const auto attempt = [&](int i) {
    try {
      task(i);
    } catch (...) {
      std::call_once(first, [&] { failure = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> threads;
    for (int i = 1; i < count; ++i) threads.emplace_back(attempt, i);
    if (count > 0) attempt(0);
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  std::atomic<std::int64_t> next = 0;
  run_together(static_cast<int>(std::min<std::int64_t>(count, host_threads())), [&](int /*thread*/) {
    for (std::int64_t i = next++; i < count; i = next++) task(i);
  });
}

}  // namespace seam
