#include "seam/io/hdf5_values.hpp"

namespace seam {

void skip_hdf5_clean_up() { H5dont_atexit(); }

void write_hdf5(const Snapshot& snapshot, const std::filesystem::path& file) {
  hdf5::write_file(snapshot, file, [&](hid_t root) {
    for (const HostField& field : snapshot.fields) hdf5::write_field(root, field, snapshot.grid);
  });
}

void write_time_series(const Snapshot& snapshot, const std::filesystem::path& file) {
  const TimeSeries& series = *snapshot.series;
  hdf5::write_file(snapshot, file,
                   [&](hid_t root) { hdf5::write_series(root, series, snapshot.grid.dims, series.precision); });
}

}  // namespace seam
