// How long a link takes to carry a parcel.
#pragma once

#include <algorithm>
#include <vector>

namespace seam {

/// Straight between its points, since libraries change their protocol with the size.
class LinkSpeed {
 public:
  struct Point {
    double bytes, seconds;
  };

  LinkSpeed(double bytes_per_second, double latency) : curve_{{0, latency}, {bytes_per_second, latency + 1}} {}
  /// There are points, and their sizes ascend from above 0. The first, if it is large, is reached from `latency`.
  LinkSpeed(std::vector<Point> points, double latency) : curve_(std::move(points)) {
    constexpr double small = 4096;
    const Point first = curve_.front();
    curve_.insert(curve_.begin(), {0, first.bytes <= small ? first.seconds : std::min(latency, first.seconds / 2)});
  }

  double latency() const { return curve_.front().seconds; }
  /// For large parcels.
  double bytes_per_second() const {
    const Point& last = curve_.back();
    return last.bytes / (last.seconds > latency() ? last.seconds - latency() : last.seconds);
  }

  double seconds(double bytes) const {
    const auto above = std::ranges::upper_bound(curve_, bytes, {}, &Point::bytes);
    const Point& below = *(above - 1);
    if (above == curve_.end()) return below.seconds + (bytes - below.bytes) / bytes_per_second();
    return below.seconds + (above->seconds - below.seconds) * (bytes - below.bytes) / (above->bytes - below.bytes);
  }

 private:
  std::vector<Point> curve_;
};

/// The time that a device's queue spends on its parcels. Those that travel jointly share one latency.
class SendingTime {
 public:
  void add(const LinkSpeed& speed, double bytes, bool is_joint) {
    if (is_joint) latency_ = std::max(latency_, speed.latency());
    seconds_ += std::max(0.0, speed.seconds(bytes) - (is_joint ? speed.latency() : 0));
  }
  double seconds() const { return latency_ + seconds_; }

 private:
  double latency_ = 0, seconds_ = 0;
};

}  // namespace seam
