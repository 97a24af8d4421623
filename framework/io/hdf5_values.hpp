// Attributes and datasets, as Seam's files have them. The caller has HDF5's turn.
#pragma once

#include "seam/io/files.hpp"
#include "seam/io/hdf5_handle.hpp"
#include "seam/io/snapshot.hpp"

namespace seam::hdf5 {

/// Creates a file with the attributes that all have, and has `fill` add the rest. It takes the turn itself.
void write_file(const Snapshot& snapshot, const std::filesystem::path& file, const std::function<void(hid_t)>& fill);
Handle open_file(const std::filesystem::path& file);

Handle create_group(hid_t owner, const char* name);
/// None if the group is missing.
std::vector<std::string> names_in(hid_t owner, const char* group);

void write_numbers(hid_t owner, const std::string& name, const double* numbers, const std::vector<hsize_t>& shape,
                   Precision precision = Precision::f64);
std::vector<double> read_numbers(hid_t owner, const std::string& name);

/// None if the dataset is in chunks, lies beyond its file, or has another type than this machine's float or double.
std::optional<PlainNumbers> plain_numbers(hid_t dataset);

/// These two stream all of its points.
void write_field(hid_t owner, const HostField& field, const Grid& grid);
void read_field(hid_t owner, const HostField& field, const Grid& grid);

void write_series(hid_t owner, const TimeSeries& series, int dims, Precision precision);
/// `series` has its receivers and fields already.
void read_series(hid_t owner, TimeSeries& series);

}  // namespace seam::hdf5
