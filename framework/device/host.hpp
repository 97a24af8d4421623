// The machine that this process runs on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace seam {

std::string host_name();
/// The hardware threads that this process may use.
int host_threads();
std::size_t host_free_bytes();

/// Calls `task(i)` for i = 0 .. count - 1, each on a thread of its own. Rethrows the first failure, once all have
/// ended.
void run_together(int count, const std::function<void(int)>& task);

/// Calls `task(i)` for i = 0 .. count - 1, on as many threads as the host has.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task);

}  // namespace seam
