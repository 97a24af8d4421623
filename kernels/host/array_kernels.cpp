#include "seam/kernels/array_kernels.hpp"

#include <cstring>

namespace seam {
namespace {

void copy_boxes(std::span<const BoxCopy> copies, Stream /*stream*/) {
  for (const BoxCopy& copy : copies)
    for_each(Box{{}, copy.size.with(0, 1)},
             [&](Index at) { std::memcpy(copy.target_row(at), copy.source_row(at), copy.row_bytes()); });
}

[[gnu::flatten]] void fill_walls(const WallFill& task, Stream /*stream*/) {
  with_real(task.array.precision,
            [&](auto zero) { for_each(task.box, [&](Index point) { task.fill<decltype(zero)>(point); }); });
}

void digest(const DigestTask& task, Stream /*stream*/) {
  Digest sum;
  with_real(task.array.precision,
            [&](auto zero) { for_each(task.box, [&](Index point) { sum += task.of<decltype(zero)>(point); }); });
  *task.total += sum;
}

void copy_bytes(void* to, const void* from, std::size_t bytes, Stream /*stream*/) { std::memcpy(to, from, bytes); }
void set_bytes(void* to, int value, std::size_t bytes, Stream /*stream*/) { std::memset(to, value, bytes); }

}  // namespace

const ArrayKernels host_array_kernels{copy_boxes, fill_walls, digest, copy_bytes, set_bytes};

}  // namespace seam
