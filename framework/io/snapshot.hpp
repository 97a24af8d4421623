// The state of a simulation at one step, in host memory, and the files that are made from it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "seam/io/host_field.hpp"

namespace seam {

/// Of snapshots, time series and checkpoints.
constexpr int format_version = 1;

/// What receivers have recorded at every step, and the solver's scalars at some.
struct TimeSeries {
  Precision precision = Precision::f64;
  std::vector<std::array<double, 3>> positions;
  std::vector<std::string> fields;
  std::vector<double> times;
  std::vector<std::vector<double>> traces;             // by field, then receiver
  std::map<std::string, std::vector<double>> scalars;  // with their own "time" and "step"
};

struct Snapshot {
  Grid grid;
  std::string input;  // as TOML
  std::vector<HostField> fields;
  std::int64_t step = 0;
  double time = 0;
  std::optional<TimeSeries> series{};  // up to this step
  std::string physics{};               // as `describe_physics` gives it
};

/// What any of Seam's HDF5 files says of itself. Of a later format, only the version is read.
struct FileHeader {
  int version = 0;
  std::int64_t step = 0;
  double time = 0;
  std::string physics{};
  std::vector<std::string> datasets{};
};

FileHeader read_header(const std::filesystem::path& file);

/// For a program's start. At its exit, HDF5 would crash on a file that a full disk kept from closing.
void skip_hdf5_clean_up();

/// Streams all points of each field in turn.
void write_hdf5(const Snapshot& snapshot, const std::filesystem::path& file);
void write_time_series(const Snapshot& snapshot, const std::filesystem::path& file);

struct SeriesEntry {
  std::string file;  // the snapshot's name, in the XDMF file's folder
  double time = 0;
  std::vector<std::string> fields;
};
/// By step.
using Series = std::map<std::int64_t, SeriesEntry>;

/// Lists snapshots that have the grid of `like`, with those of its fields that each holds.
void write_xdmf(const Snapshot& like, const Series& series, const std::filesystem::path& file);

constexpr Box middle_plane(const Box& points) { return points.with(2, points.high.z / 2, points.high.z / 2 + 1); }

/// Streams the middle plane and draws it, with x to the right and y up, in colours that span that plane's values.
void write_picture(const HostField& field, const Grid& grid, const std::filesystem::path& file);

}  // namespace seam
