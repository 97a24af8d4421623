// An array file with a value for each point of a field.
#pragma once

#include "seam/input/array_file.hpp"

namespace seam {

class FieldFile {
 public:
  /// Reads `{ file = ..., axes = ... }`, and refuses a file that has another shape than `points`.
  FieldFile(const Entry& table, Index points, int dims);

  /// Cuts `box` into blocks of about `volume` points, which are quick to read.
  std::vector<Box> blocks_of(const Box& box, std::int64_t volume) const;

  /// At every combination of these indices along x, y and z, with x fastest. A grid that was enlarged for a study
  /// repeats the file.
  std::vector<double> values_at(std::array<std::vector<int>, 3> indices) const;

 private:
  std::vector<int> axes_;  // the grid's, for each of the file's
  Index points_;
  std::unique_ptr<const ArrayFile> array_;
};

}  // namespace seam
