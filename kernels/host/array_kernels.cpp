#include "seam/kernels/array_kernels.hpp"

#include <chrono>
#include <cstring>
#include <thread>

namespace seam {
namespace {

void copy_boxes(std::span<const BoxCopy> copies, Stream /*stream*/) {
  for (const BoxCopy& copy : copies)
    for_each(Box{{}, copy.size}.row_starts(),
             [&](Index at) { std::memcpy(copy.target_row(at), copy.source_row(at), copy.row_bytes()); });
}

/// Points that only a wall of this axis hides, a line at a time.
template <int Axis, class Real>
void fill_face(const WallFill& task, const Box& face) {
  constexpr int along = Axis == 0 ? 1 : 0;
  const Array array = task.array;
  const int length = face.size()[along];
  const std::int64_t stride = array.layout.stride(along);
  for_each(face.with(along, face.low[along], face.low[along] + 1), [&](Index first) {
    const Mirror mirror = task.mirror_near(Axis, first[Axis]);
    const auto wall = task.walls[Axis][mirror.side].template as<Real>();
    const int distance = mirror.distance(first[Axis]);
    if (distance == 0 && !wall.is_odd()) return;
    Real* ghosts = &array.at<Real>(first);
    const Real* images = &array.at<Real>(first.with(Axis, mirror.image(first[Axis])));
    const auto fill_line = [&](auto&& term) {
      for (int i = 0; i < length; ++i) ghosts[i * stride] = wall.ghost(images[i * stride], distance, term(i));
    };
    if (wall.table.values == nullptr) return fill_line([&](int /*i*/) { return wall.uniform_term; });
    fill_line([&](int i) { return wall.term(Axis, first.with(along, first[along] + i), 0); });
  });
}

[[gnu::flatten]] void fill_walls(const WallFill& task, Stream /*stream*/) {
  const int axis = task.hiding_axis();
  const Box face = task.unhidden(task.box).with(axis, task.box.low[axis], task.box.high[axis]);
  with_real(task.array.precision, [&]<class Real>(Real /*zero*/) {
    static_for<3>([&](auto fixed) {
      if (fixed == axis && !face.empty()) fill_face<fixed, Real>(task, face);
    });
    for (const Box& edge : difference(task.box, face)) for_each(edge, [&](Index point) { task.fill<Real>(point); });
  });
}

void digest(const DigestTask& task, Stream /*stream*/) {
  Digest sum;
  with_real(task.array.precision,
            [&](auto zero) { for_each(task.box, [&](Index point) { sum += task.of<decltype(zero)>(point); }); });
  *task.total += sum;
}

void copy_bytes(void* to, const void* from, std::size_t bytes, Stream /*stream*/) { std::memcpy(to, from, bytes); }
void set_bytes(void* to, int value, std::size_t bytes, Stream /*stream*/) { std::memset(to, value, bytes); }

std::int64_t host_nanoseconds() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

void stamp_time(std::int64_t* stamp, Stream /*stream*/) { *stamp = host_nanoseconds(); }

void hold(const std::int64_t* stamp, double seconds, Stream /*stream*/) {
  constexpr std::int64_t oversleep = 150'000;
  const std::int64_t end = *stamp + std::llround(seconds * 1e9);
  std::this_thread::sleep_for(std::chrono::nanoseconds(end - oversleep - host_nanoseconds()));
  while (host_nanoseconds() < end) {
  }
}

void settle(const Settlement& task, Stream /*stream*/) {
  for (int i = 0; i < task.count; ++i) task.run(i);
}

void check_loop(const LoopCheck& task, Stream /*stream*/) { task.run(); }

void weigh(const Weighing& task, Stream /*stream*/) {
  for (std::int64_t n = 0; n < task.steps * task.outputs; ++n) task.run(n);
}

}  // namespace

const ArrayKernels host_array_kernels{copy_boxes, fill_walls, digest, copy_bytes, set_bytes,
                                      stamp_time, hold,       settle, check_loop, weigh};

}  // namespace seam
