#include "seam/io/hdf5_values.hpp"

namespace seam::hdf5 {
namespace {

/// `count` 0 makes a scalar.
void write_attribute(hid_t owner, const char* name, hid_t type, const void* values, hsize_t count = 0) {
  const Handle space(count == 0 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, nullptr));
  const Handle attribute(H5Acreate2(owner, name, type, *space, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(*attribute, type, values));
}

struct TextType : Handle {
  TextType() : Handle(H5Tcopy(H5T_C_S1)) {
    check(H5Tset_size(**this, H5T_VARIABLE));
    check(H5Tset_cset(**this, H5T_CSET_UTF8));
  }
};

void write_attribute(hid_t owner, const char* name, const std::string& text) {
  const char* letters = text.c_str();
  write_attribute(owner, name, *TextType(), static_cast<const void*>(&letters));
}

template <class Value>
Value read_attribute(hid_t owner, const char* name, hid_t type) {
  const Handle attribute(H5Aopen(owner, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute))) != 1)
    throw std::runtime_error(std::string("its attribute ") + name + " is not one value");
  Value value{};
  check(H5Aread(*attribute, type, static_cast<void*>(&value)));
  return value;
}

/// HDF5 has the slowest axis first.
std::array<hsize_t, 3> reversed(Index index, int dims) {
  std::array<hsize_t, 3> numbers{};
  for (int axis = 0; axis < dims; ++axis) numbers[dims - 1 - axis] = index[axis];
  return numbers;
}

hid_t type_of(Precision precision) { return precision == Precision::f32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE; }

std::string dataset_name(const HostField& field) { return field.name + (field.layer.empty() ? "" : "." + field.layer); }

Handle space_of(const Box& box, int dims) {
  return Handle(H5Screate_simple(dims, reversed(box.size(), dims).data(), nullptr));
}

/// `move` is H5Dwrite or H5Dread.
void move_chunk(auto move, hid_t dataset, const HostField& field, const Array& chunk, int dims) {
  const Box& box = chunk.layout.box;
  const Handle in_file = space_of(field.points, dims);
  check(H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, reversed(box.low - field.points.low, dims).data(), nullptr,
                            reversed(box.size(), dims).data(), nullptr));
  check(move(dataset, type_of(field.precision), *space_of(box, dims), *in_file, H5P_DEFAULT, chunk.data));
}

}  // namespace

void write_file(const Snapshot& snapshot, const std::filesystem::path& file, const std::function<void(hid_t)>& fill) {
  const Turn turn;
  Handle root(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *Unlocked()));
  const Grid& grid = snapshot.grid;
  const std::array<double, 3> origin{};
  write_attribute(*root, "format_version", H5T_NATIVE_INT, &format_version);
  write_attribute(*root, "step", H5T_NATIVE_INT64, &snapshot.step);
  write_attribute(*root, "time", H5T_NATIVE_DOUBLE, &snapshot.time);
  write_attribute(*root, "spacing", H5T_NATIVE_DOUBLE, grid.spacing.data(), grid.dims);
  write_attribute(*root, "origin", H5T_NATIVE_DOUBLE, origin.data(), grid.dims);
  write_attribute(*root, "input", snapshot.input);
  write_attribute(*root, "physics", snapshot.physics);
  fill(*root);
  root.close();
}

Handle open_file(const std::filesystem::path& file) {
  return Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, *Unlocked()));
}

Handle create_group(hid_t owner, const char* name) {
  return Handle(H5Gcreate2(owner, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

std::vector<std::string> names_in(hid_t owner, const char* group) {
  std::vector<std::string> names;
  const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
    return static_cast<std::vector<std::string>*>(list)->emplace_back(name), 0;
  };
  if (check(H5Lexists(owner, group, H5P_DEFAULT)) > 0)
    check(H5Literate_by_name(owner, group, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names, H5P_DEFAULT));
  return names;
}

void write_numbers(hid_t owner, const std::string& name, const double* numbers, const std::vector<hsize_t>& shape,
                   Precision precision) {
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  Handle dataset(H5Dcreate2(owner, name.c_str(), type_of(precision), *space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  if (numbers != nullptr) check(H5Dwrite(*dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers));
  dataset.close();
}

std::vector<double> read_numbers(hid_t owner, const std::string& name) {
  const Handle dataset(H5Dopen2(owner, name.c_str(), H5P_DEFAULT));
  std::vector<double> numbers(check(H5Sget_simple_extent_npoints(*Handle(H5Dget_space(*dataset)))));
  if (!numbers.empty()) check(H5Dread(*dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()));
  return numbers;
}

std::optional<PlainNumbers> plain_numbers(hid_t dataset) {
  const Handle properties(H5Dget_create_plist(dataset));
  H5D_space_status_t status{};
  if (H5Pget_layout(*properties) != H5D_CONTIGUOUS || check(H5Pget_external_count(*properties)) > 0) return {};
  check(H5Dget_space_status(dataset, &status));
  if (status != H5D_SPACE_STATUS_ALLOCATED) return {};

  std::string file(check(H5Fget_name(dataset, nullptr, 0)), '\0');
  check(H5Fget_name(dataset, file.data(), file.size() + 1));
  const std::size_t offset = H5Dget_offset(dataset);
  const std::size_t size = std::filesystem::file_size(file);
  const std::size_t count = check(H5Sget_simple_extent_npoints(*Handle(H5Dget_space(dataset))));
  for (const Precision precision : {Precision::f32, Precision::f64})
    if (check(H5Tequal(*Handle(H5Dget_type(dataset)), type_of(precision))) > 0 && offset <= size &&
        count <= (size - offset) / size_of(precision))
      return PlainNumbers{file, offset, precision};
  return {};
}

void write_field(hid_t owner, const HostField& field, const Grid& grid) {
  std::array<double, 3> first_point{};
  for (int axis = 0; axis < grid.dims; ++axis)
    first_point[axis] = grid.position(axis, field.points.low[axis], field.staggered);
  Handle dataset(H5Dcreate2(owner, dataset_name(field).c_str(), type_of(field.precision),
                            *space_of(field.points, grid.dims), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  write_attribute(*dataset, "first_point", H5T_NATIVE_DOUBLE, first_point.data(), grid.dims);
  field.stream(field.points, [&](const Array& chunk) { move_chunk(H5Dwrite, *dataset, field, chunk, grid.dims); });
  dataset.close();
}

void read_field(hid_t owner, const HostField& field, const Grid& grid) {
  const Handle dataset(H5Dopen2(owner, dataset_name(field).c_str(), H5P_DEFAULT));
  if (check(H5Sextent_equal(*Handle(H5Dget_space(*dataset)), *space_of(field.points, grid.dims))) == 0)
    throw std::runtime_error("its field " + field.name + " has another shape");
  const std::optional<PlainNumbers> plain = plain_numbers(*dataset);
  field.scatter([&](const Array& chunk) {
    if (!plain || plain->precision != field.precision) return move_chunk(H5Dread, *dataset, field, chunk, grid.dims);
    const Box& box = chunk.layout.box;
    const std::size_t bytes = size_of(field.precision);
    read_in_parallel(plain->file, plain->offset + Layout::dense(field.points).offset(box.low) * bytes,
                     {chunk.data, box.volume() * bytes});
  });
}

void write_series(hid_t owner, const TimeSeries& series, int dims, Precision precision) {
  if (!series.scalars.empty()) {
    const Handle group = create_group(owner, "scalars");
    for (const auto& [name, values] : series.scalars) write_numbers(*group, name, values.data(), {values.size()});
  }
  const hsize_t receivers = series.positions.size();
  if (receivers == 0) return;
  std::vector<double> numbers;
  for (const auto& position : series.positions)
    numbers.insert(numbers.end(), position.begin(), position.begin() + dims);
  write_numbers(owner, "position", numbers.data(), {receivers, static_cast<hsize_t>(dims)});
  write_numbers(owner, "time", series.times.data(), {series.times.size()});
  auto trace = series.traces.begin();
  for (const std::string& field : series.fields) {
    numbers.clear();
    for (hsize_t i = 0; i < receivers; ++i, ++trace) numbers.insert(numbers.end(), trace->begin(), trace->end());
    write_numbers(owner, field, numbers.data(), {receivers, series.times.size()}, precision);
  }
}

void read_series(hid_t owner, TimeSeries& series) {
  series.scalars.clear();
  for (const std::string& name : names_in(owner, "scalars"))
    series.scalars[name] = read_numbers(owner, "scalars/" + name);
  if (series.positions.empty()) return;
  series.times = read_numbers(owner, "time");
  series.traces.clear();
  const auto length = std::ssize(series.times);
  for (const std::string& field : series.fields) {
    const std::vector<double> numbers = read_numbers(owner, field);
    if (numbers.size() != series.positions.size() * length) throw std::runtime_error("it has other receivers");
    for (std::int64_t i = 0; i < std::ssize(series.positions); ++i)
      series.traces.emplace_back(numbers.begin() + i * length, numbers.begin() + (i + 1) * length);
  }
}

}  // namespace seam::hdf5

seam::FileHeader seam::read_header(const std::filesystem::path& file) {
  using namespace hdf5;
  const Turn turn;
  const Handle root = open_file(file);
  FileHeader header{read_attribute<int>(*root, "format_version", H5T_NATIVE_INT)};
  if (header.version > format_version) return header;
  header.step = read_attribute<std::int64_t>(*root, "step", H5T_NATIVE_INT64);
  header.time = read_attribute<double>(*root, "time", H5T_NATIVE_DOUBLE);
  const std::unique_ptr<char, herr_t (*)(void*)> text(read_attribute<char*>(*root, "physics", *TextType()),
                                                      H5free_memory);
  header.physics = text ? text.get() : "";
  header.datasets = names_in(*root, "/");
  return header;
}
