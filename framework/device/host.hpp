// The machine that this process runs on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace seam {

std::string host_name();
/// The hardware threads that this process may use.
std::vector<int> host_cpus();
int host_threads();
/// Those of them that are in a list such as "0-19,40-59".
std::vector<int> host_cpus_in(const std::string& list);
std::size_t host_free_bytes();
/// The system takes longer to hand out and take back small pages than a copy takes to fill them.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// While it lives, keeps the calling thread, and so the memory that it first touches, to `host_cpus_in(list)`, if any.
class OnCpus {
 public:
  explicit OnCpus(const std::string& list);
  OnCpus(const OnCpus&) = delete;
  OnCpus& operator=(const OnCpus&) = delete;
  ~OnCpus();

 private:
  std::vector<int> allowed_ = host_cpus();
};

/// Calls `task(i)` for i = 0 .. count - 1, each on a thread of its own. Rethrows the first failure, once all have
/// ended.
void run_together(int count, const std::function<void(int)>& task);

/// Calls `task(i)` for i = 0 .. count - 1, on as many threads as the host has.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task);

}  // namespace seam
