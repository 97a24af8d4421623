#include <fmt/format.h>

#include <optional>

#include "seam/input/array_file.hpp"
#include "seam/io/hdf5_values.hpp"

namespace seam {
namespace {

std::vector<std::string> datasets_in(hid_t file) {
  std::vector<std::string> names;
  const auto note = [](hid_t root, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
    const hid_t dataset = H5Dopen2(root, name, H5P_DEFAULT);
    if (dataset >= 0) static_cast<std::vector<std::string>*>(list)->emplace_back(name), H5Dclose(dataset);
    return 0;
  };
  hdf5::check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names));
  return names;
}

/// The one that is named, or else the file's only one.
std::string choose_dataset(hid_t file, const Entry& entry) {
  if (entry && H5Oexists_by_name(file, entry.text().c_str(), H5P_DEFAULT) > 0) return entry.text();
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> names = datasets_in(file);
  if (!entry && names.size() == 1) return names.front();
  if (names.empty()) entry.refuse("the file has no datasets");
  names.resize(std::min(names.size(), most_listed));
  entry.refuse(suggest(entry ? entry.text() : "", std::vector<std::string_view>(names.begin(), names.end())));
}

/// HDF5 would read a virtual dataset's missing sources as zeros.
void check_sources(hid_t dataset, const Entry& file) {
  const hdf5::Handle properties(H5Dget_create_plist(dataset));
  std::size_t count = 0;
  if (H5Pget_layout(*properties) == H5D_VIRTUAL) hdf5::check(H5Pget_virtual_count(*properties, &count));
  for (std::size_t i = 0; i < count; ++i) {
    std::string name(hdf5::check(H5Pget_virtual_filename(*properties, i, nullptr, 0)), '\0');
    hdf5::check(H5Pget_virtual_filename(*properties, i, name.data(), name.size() + 1));
    if (!std::filesystem::exists(file.path().parent_path() / name) && !std::filesystem::exists(name))
      file.refuse(fmt::format("its dataset draws on {}, which is missing", name));
  }
}

class Hdf5Array final : public ArrayFile {
 public:
  explicit Hdf5Array(const Entry& table) : origin_(table["file"].origin()) {
    for (const char* key : {"type", "byte_order", "skip"})
      if (table[key]) table[key].refuse("an HDF5 file describes its numbers itself; remove this");
    in_turn([&] {
      const hdf5::Handle file = hdf5::open_file(table["file"].path());
      const std::string name = choose_dataset(*file, table["dataset"]);
      // A compressed chunk that did not stay in the cache would be inflated again for each few rows.
      const hdf5::Handle access(H5Pcreate(H5P_DATASET_ACCESS));
      hdf5::check(H5Pset_chunk_cache(*access, 65521, 512 << 20, H5D_CHUNK_CACHE_W0_DEFAULT));
      const hid_t dataset = *dataset_.emplace(H5Dopen2(*file, name.c_str(), *access));
      const H5T_class_t kind = H5Tget_class(*hdf5::Handle(H5Dget_type(dataset)));
      if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM)
        table["file"].refuse(fmt::format("its dataset {} does not hold real numbers, integers or booleans", name));
      check_sources(dataset, table["file"]);
      std::array<hsize_t, H5S_MAX_RANK> counts{};
      const int rank =
          hdf5::check(H5Sget_simple_extent_dims(*hdf5::Handle(H5Dget_space(dataset)), counts.data(), nullptr));
      shape_.assign(counts.begin(), counts.begin() + rank);
      plain = hdf5::plain_numbers(dataset);
    });
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): taking a turn has worked before
  ~Hdf5Array() override {
    const hdf5::Turn turn;
    dataset_.reset();
  }

  std::vector<double> read(const Counts& first, const Counts& size) const override {
    std::vector<double> values(product_of(size));
    const std::vector<hsize_t> start(first.begin(), first.end());
    const std::vector<hsize_t> count(size.begin(), size.end());
    in_turn([&] {
      const hdf5::Handle in_file(H5Dget_space(**dataset_));
      const hdf5::Handle in_memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
      hdf5::check(H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
      hdf5::check(H5Dread(**dataset_, H5T_NATIVE_DOUBLE, *in_memory, *in_file, H5P_DEFAULT, values.data()));
    });
    return values;
  }

  std::optional<PlainNumbers> plain;

 private:
  void in_turn(const std::function<void()>& calls) const {
    const hdf5::Turn turn;
    try {
      calls();
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      origin_.refuse(fmt::format("cannot read it: {}", error.what()));
    }
  }

  Origin origin_;
  std::optional<hdf5::Handle> dataset_;  // keeps its file open
};

}  // namespace

OpenedDataset open_hdf5_array(const Entry& table) {
  auto array = std::make_unique<Hdf5Array>(table);
  std::optional<PlainNumbers> plain = array->plain;
  return {std::move(array), std::move(plain)};
}

}  // namespace seam
