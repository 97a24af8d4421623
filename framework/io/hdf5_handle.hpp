// Checked calls and owned identifiers of HDF5.
#pragma once

#include <hdf5.h>

#include <mutex>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace seam::hdf5 {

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
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  /// Closing writes what HDF5 has held back, and the destructor could not report a failure.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

  hid_t operator*() const { return id_; }

 private:
  hid_t id_;
};

/// Held by whoever calls HDF5, since most builds of it are not thread-safe. Meanwhile HDF5 prints no errors.
class Turn {
 public:
  Turn() : lock_(mutex) {
    check(H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_));
    check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

 private:
  inline static std::recursive_mutex mutex;

  std::lock_guard<std::recursive_mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Access without locks, which many cluster file systems lack.
struct Unlocked : Handle {
  Unlocked() : Handle(H5Pcreate(H5P_FILE_ACCESS)) { check(H5Pset_file_locking(**this, false, true)); }
};

}  // namespace seam::hdf5
