// The kernels that need no solver: copying boxes, filling walls, hashing and waiting. What each does to one point is
// here; host/ and cuda/ only loop over it.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>

#include "seam/kernels/grid.hpp"
#include "seam/kernels/scalar_tasks.hpp"
#include "seam/kernels/wall.hpp"

namespace seam {

/// Packs, unpacks, or copies ghosts between two parts of one device.
struct BoxCopy {
  const std::byte* from;
  std::byte* to;
  Index size;
  int element_bytes;
  std::int64_t from_row, from_plane, to_row, to_plane;  // in bytes

  /// Copies `box` of `source` to `box.shifted(shift)` of `target`.
  static BoxCopy between(const Array& source, const Array& target, const Box& box, Index shift = {}) {
    const auto bytes = static_cast<int>(size_of(source.precision));
    return {source.address(box.low),
            target.address(box.low + shift),
            box.size(),
            bytes,
            source.layout.row * bytes,
            source.layout.plane * bytes,
            target.layout.row * bytes,
            target.layout.plane * bytes};
  }

  constexpr std::int64_t row_bytes() const { return std::int64_t{size.x} * element_bytes; }
  constexpr const std::byte* source_row(Index at) const { return from + at.y * from_row + at.z * from_plane; }
  constexpr std::byte* target_row(Index at) const { return to + at.y * to_row + at.z * to_plane; }
};

/// Writes the points of `box`, all of which walls hide, for an executor that reads ghosts from memory.
struct WallFill {
  Array array;
  Box box;
  Grid grid;
  Axes staggered;
  Walls<double> walls;

  /// Those of the given points that no wall hides.
  constexpr Box unhidden(const Box& points) const {
    Box inside = grid.points();
    for (int axis = 0; axis < grid.dims; ++axis) inside.low[axis] = has(staggered, axis) ? 1 : 0;
    return grid.cut_at_walls(points, inside);
  }

  /// One whose walls hide all of `box`.
  constexpr int hiding_axis() const {
    const Index left = unhidden(box).size();
    return left.x == 0 ? 0 : left.y == 0 ? 1 : 2;
  }

  constexpr Mirror mirror_near(int axis, int hidden) const {
    const int side = hidden > 0 ? 1 : 0;
    return {side * grid.cells[axis], side, has(staggered, axis)};
  }

  template <class Real>
  SEAM_POINTWISE void fill(Index point) const {
    Index image = point;
    bool is_pinned = false;
    for_each_wall_hiding(point, [&](int axis, const Mirror& mirror) {
      image[axis] = mirror.image(point[axis]);
      is_pinned = is_pinned || (mirror.distance(point[axis]) == 0 && walls[axis][mirror.side].is_odd());
    });
    if (image == point && !is_pinned) return;
    Real value = is_pinned ? 0 : array.at<Real>(image);  // a pinned image may be being written, and does not count
    for_each_wall_hiding(point, [&](int axis, const Mirror& mirror) {
      const auto wall = walls[axis][mirror.side].as<Real>();
      value = wall.ghost(value, mirror.distance(point[axis]), wall.term(axis, image, 0));
      image[axis] = point[axis];
    });
    array.at<Real>(point) = value;
  }

 private:
  template <class Visit>
  SEAM_POINTWISE void for_each_wall_hiding(Index point, Visit&& visit) const {
    SEAM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Mirror mirror = mirror_near(axis, point[axis]);
      if (grid.has_walls(axis) && mirror.hides(point[axis])) visit(axis, mirror);
    }
  }
};

/// Sums that wrap around, so that parts can be added in any order. The type is the one that `atomicAdd` takes.
struct Digest {
  unsigned long long checksum = 0, not_finite = 0;

  constexpr Digest& operator+=(const Digest& other) {
    checksum += other.checksum, not_finite += other.not_finite;
    return *this;
  }
};

/// Adds the points of `box` to `*total`.
struct DigestTask {
  Array array;
  Box box;
  Layout whole;  // numbers the points of the whole field
  int field;
  Digest* total;

  template <class Real>
  SEAM_POINTWISE Digest of(Index point) const {
    using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    const Real value = array.at<Real>(point);
    const std::uint64_t place = mix(static_cast<std::uint64_t>(whole.offset(point)) + mix(field + 1));
    return {mix(place ^ std::bit_cast<Bits>(value)), std::isfinite(value) ? 0U : 1U};
  }

 private:
  /// SplitMix64's output function.
  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }
};

struct ArrayKernels {
  std::function<void(std::span<const BoxCopy>, Stream)> copy_boxes;
  std::function<void(const WallFill&, Stream)> fill_walls;
  std::function<void(const DigestTask&, Stream)> digest;
  std::function<void(void* to, const void* from, std::size_t bytes, Stream)> copy_bytes;
  std::function<void(void* to, int value, std::size_t bytes, Stream)> set_bytes;
  /// Stores the device's clock, in nanoseconds, in its memory.
  std::function<void(std::int64_t* stamp, Stream)> stamp_time;
  /// Holds the stream until that many seconds after the stamp.
  std::function<void(const std::int64_t* stamp, double seconds, Stream)> hold;
  std::function<void(const Settlement&, Stream)> settle;
  std::function<void(const LoopCheck&, Stream)> check_loop;
  std::function<void(const Weighing&, Stream)> weigh;
};

extern const ArrayKernels host_array_kernels;

/// Loads them onto the current GPU. Defined only in a build with CUDA.
const ArrayKernels& load_cuda_array_kernels();

}  // namespace seam
