// The state of a simulation at one step, in host memory, and the files that are made from it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "seam/kernels/grid.hpp"
#include "seam/kernels/layout.hpp"

namespace seam {

constexpr int snapshot_format_version = 1;

/// All points of one field.
struct HostField {
  HostField(std::string field_name, Axes staggered_axes, const Grid& grid, Precision precision);

  double at(Index point) const {
    return with_real(array.precision, [&](auto zero) -> double { return array.at<decltype(zero)>(point); });
  }

  std::string name;
  Axes staggered;
  std::unique_ptr<std::byte[]> memory;  // NOLINT(*-avoid-c-arrays): a vector would zero gigabytes on one thread
  Array array;
};

struct Snapshot {
  Grid grid;
  std::string input;  // as TOML
  std::vector<HostField> fields;
  std::int64_t step = 0;
  double time = 0;
};

void write_hdf5(const Snapshot& snapshot, const std::filesystem::path& file);

struct SeriesEntry {
  std::string file;  // the snapshot's name, in the XDMF file's folder
  double time = 0;
};

/// Lists a series of snapshots that have the grid and fields of `like`.
void write_xdmf(const Snapshot& like, std::span<const SeriesEntry> series, const std::filesystem::path& file);

/// Draws the plane through the middle of z, with x to the right and y up, in colours that span that plane's values.
void write_picture(const HostField& field, const Grid& grid, const std::filesystem::path& file);

}  // namespace seam
