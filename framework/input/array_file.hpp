// An array of numbers in a file: HDF5, .npy or raw binary. Only what is asked for is read.
#pragma once

#include <memory>
#include <vector>

#include "seam/device/device.hpp"
#include "seam/input/input.hpp"
#include "seam/io/files.hpp"

namespace seam {

class ArrayFile : public Immovable {
 public:
  /// Along the array's axes, in the order in which NumPy lists them.
  using Counts = std::vector<std::int64_t>;

  /// Reads `{ file = ... }`, and tells the format by its first bytes. Raw numbers must fill `raw_shape`, or if that is
  /// empty, are one list.
  static std::unique_ptr<const ArrayFile> open(const Entry& table, const Counts& raw_shape);

  const Counts& shape() const { return shape_; }
  /// Whether the file itself says what its shape is.
  bool has_header() const { return has_header_; }
  /// Whether it is stored in Fortran's order.
  bool is_first_fastest() const { return is_first_fastest_; }

  /// A block of it, with the last axis fastest. Any thread may call it.
  virtual std::vector<double> read(const Counts& first, const Counts& size) const = 0;

 protected:
  Counts shape_;
  bool has_header_ = true, is_first_fastest_ = false;
};

std::int64_t product_of(const ArrayFile::Counts& counts);

struct OpenedDataset {
  std::unique_ptr<const ArrayFile> array;
  std::optional<PlainNumbers> plain;
};
OpenedDataset open_hdf5_array(const Entry& table);

}  // namespace seam
