#include "seam/io/checkpoint.hpp"

#include "seam/device/failure.hpp"
#include "seam/io/files.hpp"
#include "seam/io/hdf5_values.hpp"

namespace seam {
namespace {

void read_in_first_rank(Checkpoint& checkpoint, const std::filesystem::path& file) {
  Snapshot& state = checkpoint.state;
  const hdf5::Turn turn;
  const FileHeader header = read_header(file);
  state.step = header.step, state.time = header.time;

  const hdf5::Handle root = hdf5::open_file(file);
  const auto group = [&](const char* name) { return hdf5::Handle(H5Gopen2(*root, name, H5P_DEFAULT)); };
  for (auto& [name, value] : checkpoint.scalars) value = hdf5::read_numbers(*group("scalars"), name).at(0);
  const std::vector<double> places = hdf5::read_numbers(*root, "bookmark");
  for (std::size_t i = 0; i + 1 < places.size(); i += 2)
    checkpoint.bookmark.push_back({std::llround(places[i]), std::llround(places[i + 1])});
  hdf5::read_series(*group("time_series"), *state.series);
  for (const HostField& field : state.fields) hdf5::read_field(*group("fields"), field, state.grid);
}

}  // namespace

void write_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& file) {
  const Snapshot& state = checkpoint.state;
  hdf5::write_file(state, file, [&](hid_t root) {
    const hdf5::Handle scalars = hdf5::create_group(root, "scalars");
    for (const auto& [name, value] : checkpoint.scalars) hdf5::write_numbers(*scalars, name, &value, {});
    std::vector<double> places;
    for (const auto& [iterations, actions] : checkpoint.bookmark)
      places.insert(places.end(), {static_cast<double>(iterations), static_cast<double>(actions)});
    hdf5::write_numbers(root, "bookmark", places.data(), {checkpoint.bookmark.size(), 2});
    hdf5::write_series(*hdf5::create_group(root, "time_series"), *state.series, state.grid.dims, Precision::f64);
    const hdf5::Handle fields = hdf5::create_group(root, "fields");
    for (const HostField& field : state.fields) hdf5::write_field(*fields, field, state.grid);
  });
  seal(file);
}

void read_checkpoint(Checkpoint& checkpoint, const std::filesystem::path& file, const Ranks& ranks) {
  checkpoint.bookmark.clear();
  try {
    if (ranks.is_first()) read_in_first_rank(checkpoint, file);
  } catch (const std::exception& error) {
    throw InputError(file.string() + " does not suit this solver: " + error.what());
  }
  if (!ranks.is_first())
    for (const HostField& field : checkpoint.state.fields) field.scatter({});

  const auto share = [&](auto& value) { value = ranks.gather(std::vector{value}).front(); };
  share(checkpoint.state.step), share(checkpoint.state.time);
  for (auto& [name, value] : checkpoint.scalars) share(value);
  checkpoint.bookmark = ranks.gather(checkpoint.bookmark);
}

}  // namespace seam
