// Posts and awaits flags from within a graph.
#pragma once

#include <array>
#include <cstdint>

namespace seam {

/// All posts are made before any wait. One warp does it, so it cannot crowd out the kernels that it waits for.
struct FlagBatch {
  struct Entry {
    std::int64_t* flag;
    std::int64_t value;
  };

  const std::int64_t* later = nullptr;  // added to each value
  int posts = 0, count = 0;             // the entries after the posts are waits
  std::array<Entry, 32> entries{};

  bool is_full() const { return count == std::ssize(entries); }
};

void load_flags_kernel();
void launch_flags_kernel(const FlagBatch& batch, void* stream);

}  // namespace seam
