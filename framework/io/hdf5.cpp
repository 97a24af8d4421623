#include <hdf5.h>

#include <stdexcept>

#include "seam/io/snapshot.hpp"

namespace seam {
namespace {

template <class Status>
Status check(Status status) {
  if (status >= 0) return status;
  std::string cause = "HDF5 failed";
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  // HDF5 quotes the system's message amid a dump of its own state.
  if (const std::size_t at = cause.find("errno = "); at != std::string::npos)
    cause = std::generic_category().message(std::stoi(cause.substr(at + 8)));
  throw std::runtime_error(cause);
}

/// Owns an identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  hid_t operator*() const { return id_; }

 private:
  hid_t id_;
};

/// `count` 0 makes a scalar.
void write_attribute(hid_t owner, const char* name, hid_t type, const void* values, hsize_t count = 0) {
  const Handle space(count == 0 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, nullptr));
  const Handle attribute(H5Acreate2(owner, name, type, *space, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(*attribute, type, values));
}

void write_attribute(hid_t owner, const char* name, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(*type, H5T_VARIABLE));
  check(H5Tset_cset(*type, H5T_CSET_UTF8));
  const char* letters = text.c_str();
  write_attribute(owner, name, *type, static_cast<const void*>(&letters));
}

/// HDF5 has the slowest axis first.
std::array<hsize_t, 3> reversed(Index index, int dims) {
  std::array<hsize_t, 3> numbers{};
  for (int axis = 0; axis < dims; ++axis) numbers[dims - 1 - axis] = index[axis];
  return numbers;
}

void write_field(hid_t file, const HostField& field, const Grid& grid) {
  std::array<double, 3> first_point{};
  for (int axis = 0; axis < grid.dims; ++axis) first_point[axis] = grid.position(axis, 0, field.staggered);
  const hid_t type = field.precision == Precision::f32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  const Handle space(H5Screate_simple(grid.dims, reversed(field.points.size(), grid.dims).data(), nullptr));
  const Handle dataset(H5Dcreate2(file, field.name.c_str(), type, *space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  write_attribute(*dataset, "first_point", H5T_NATIVE_DOUBLE, first_point.data(), grid.dims);
  field.stream(field.points, [&](const Array& chunk) {
    const auto first = reversed(chunk.layout.box.low, grid.dims);
    const auto size = reversed(chunk.layout.box.size(), grid.dims);
    const Handle in_memory(H5Screate_simple(grid.dims, size.data(), nullptr));
    check(H5Sselect_hyperslab(*space, H5S_SELECT_SET, first.data(), nullptr, size.data(), nullptr));
    check(H5Dwrite(*dataset, type, *in_memory, *space, H5P_DEFAULT, chunk.data));
  });
}

}  // namespace

void write_hdf5(const Snapshot& snapshot, const std::filesystem::path& file) {
  H5dont_atexit();  // its clean-up crashes on a file that a full disk kept from closing
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
  // Nothing else has the file open, and many cluster file systems cannot lock.
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(*access, false, true));
  const Handle root(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *access));
  const Grid& grid = snapshot.grid;
  const std::array<double, 3> origin{};
  write_attribute(*root, "format_version", H5T_NATIVE_INT, &snapshot_format_version);
  write_attribute(*root, "step", H5T_NATIVE_INT64, &snapshot.step);
  write_attribute(*root, "time", H5T_NATIVE_DOUBLE, &snapshot.time);
  write_attribute(*root, "spacing", H5T_NATIVE_DOUBLE, grid.spacing.data(), grid.dims);
  write_attribute(*root, "origin", H5T_NATIVE_DOUBLE, origin.data(), grid.dims);
  write_attribute(*root, "input", snapshot.input);
  for (const HostField& field : snapshot.fields) write_field(*root, field, grid);
  check(H5Fflush(*root, H5F_SCOPE_LOCAL));  // closing could not report a failure
}

}  // namespace seam
