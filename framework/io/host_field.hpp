// A field in host memory. Each rank holds its own parts of it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "seam/device/ranks.hpp"

namespace seam {

/// Copies share their memory.
struct HostArray {
  HostArray(const Box& box, Precision precision);

  std::shared_ptr<std::byte[]> memory;  // NOLINT(*-avoid-c-arrays): a vector would zero gigabytes on one thread
  Array array;
};

inline double value_at(const Array& array, Index point) {
  return with_real(array.precision, [&](auto zero) -> double { return array.at<decltype(zero)>(point); });
}

struct HostField {
  struct Piece {
    int rank = 0;
    Box box;
  };

  HostField(std::string field_name, Axes staggered_axes, const Box& all_points, Precision field_precision,
            std::vector<Piece> all_pieces, Ranks holders);

  /// Has rank 0 visit arrays that together cover `box`, a few megabytes at a time, while the other ranks send them.
  void stream(const Box& box, const std::function<void(const Array&)>& visit) const;
  /// The reverse: rank 0 fills arrays that cover all points, and the other ranks receive their pieces.
  /// Each array's points follow each other in the whole field too.
  void scatter(const std::function<void(const Array&)>& fill) const;

  std::string name;
  Axes staggered;
  Box points;
  Precision precision;
  std::vector<Piece> pieces;
  Ranks ranks;
  std::vector<HostArray> own;  // this rank's pieces, in order
  std::string layer;           // "low" or "high", if these are only the points of one
};

}  // namespace seam
