#include "seam/input/array_file.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <numeric>
#include <regex>

namespace seam {
namespace {

using Counts = ArrayFile::Counts;

struct NumberType {
  std::string_view name, numpy_name;
  int bytes;
  void (*decode)(const char* bytes, std::int64_t stride, bool is_swapped, std::span<double> values);
};

template <class Number>
void decode_row(const char* bytes, std::int64_t stride, bool is_swapped, std::span<double> values) {
  const auto decode_all = [&](auto reorder) {
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      std::array<char, sizeof(Number)> own{};
      std::memcpy(own.data(), bytes + i * stride * std::ssize(own), own.size());
      reorder(own);
      values[i] = static_cast<double>(std::bit_cast<Number>(own));
    }
  };
  is_swapped ? decode_all(std::ranges::reverse) : decode_all([](auto& /*own*/) {});
}

template <class Number>
constexpr NumberType number_type(std::string_view name, std::string_view numpy_name) {
  return {name, numpy_name, sizeof(Number), decode_row<Number>};
}

constexpr std::array number_types{number_type<float>("f32", "f4"),         number_type<double>("f64", "f8"),
                                  number_type<std::uint8_t>("u8", "u1"),   number_type<std::int8_t>("i8", "i1"),
                                  number_type<std::uint16_t>("u16", "u2"), number_type<std::int16_t>("i16", "i2"),
                                  number_type<std::uint32_t>("u32", "u4"), number_type<std::int32_t>("i32", "i4"),
                                  number_type<std::uint64_t>("u64", "u8"), number_type<std::int64_t>("i64", "i8"),
                                  number_type<std::uint8_t>("bool", "b1")};

/// A file in this process's address space. Only the pages that are touched are read.
class Mapping : Immovable {
 public:
  explicit Mapping(const Entry& file) {
    const std::filesystem::path path = file.path();
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(path, error);
    if (error) file.refuse(fmt::format("cannot open {}: {}", path.string(), error.message()));
    if (size == 0) file.refuse("that file is empty");
    const int descriptor = ::open(path.c_str(), O_RDONLY);
    void* memory = descriptor < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
    error = {errno, std::generic_category()};
    close(descriptor);
    if (memory == MAP_FAILED) file.refuse(fmt::format("cannot read {}: {}", path.string(), error.message()));
    bytes = {static_cast<const char*>(memory), size};
  }
  ~Mapping() override { munmap(const_cast<char*>(bytes.data()), bytes.size()); }

  std::string_view bytes;
};

/// Numbers of one type, one after the other, behind a header or none.
class PlainArray final : public ArrayFile {
 public:
  PlainArray(std::unique_ptr<Mapping> mapping, const Entry& table, const Counts& raw_shape)
      : mapping_(std::move(mapping)), data_(mapping_->bytes) {
    data_.starts_with("\x93NUMPY") ? read_npy_header(table) : describe_raw(table, raw_shape);
  }
  PlainArray(std::unique_ptr<Mapping> mapping, const PlainNumbers& numbers, const Counts& shape)
      : mapping_(std::move(mapping)),
        data_(mapping_->bytes.substr(numbers.offset)),
        type_(std::ranges::find(number_types, numbers.precision == Precision::f32 ? "f32" : "f64", &NumberType::name)) {
    shape_ = shape;
  }

  std::vector<double> read(const Counts& first, const Counts& size) const override {
    std::vector<double> values(product_of(size));
    const auto last = std::ssize(shape_) - 1;
    Counts strides(shape_.size());
    for (std::int64_t axis = 0; axis <= last; ++axis) strides[axis] = stride(axis);
    for (std::int64_t row = 0; row * size[last] < std::ssize(values); ++row) {
      std::int64_t offset = first[last] * strides[last];
      for (std::int64_t axis = last - 1, rest = row; axis >= 0; rest /= size[axis--])
        offset += (first[axis] + rest % size[axis]) * strides[axis];
      type_->decode(&data_[offset * type_->bytes], strides[last], byte_order_ != std::endian::native,
                    std::span(values).subspan(row * size[last], size[last]));
    }
    return values;
  }

 private:
  std::int64_t stride(std::int64_t axis) const {
    const auto own = shape_.begin() + axis;
    return product_of(is_first_fastest_ ? Counts(shape_.begin(), own) : Counts(own + 1, shape_.end()));
  }

  double wanted_bytes() const {
    return std::accumulate(shape_.begin(), shape_.end(), 1.0 * type_->bytes, std::multiplies<double>{});
  }

  void read_npy_header(const Entry& table) {
    constexpr std::size_t longest_header = 4096;
    const Entry file = table["file"];
    for (const char* key : {"type", "byte_order", "skip", "dataset"})
      if (table[key]) table[key].refuse("a .npy file holds one array, and describes it itself; remove this");
    // The header's length, which precedes it, may be a line feed too.
    const std::string header(data_.substr(0, data_.substr(0, longest_header).find('\n', 12) + 1));
    const auto value_of = [&](const char* pattern) {
      std::smatch match;
      if (!std::regex_search(header, match, std::regex(pattern)))
        file.refuse("its .npy header is damaged, or is not of a plain array of numbers");
      return match[1].str();
    };
    const std::string type = value_of(R"('descr': *'([<>|=]\w+))");
    type_ = std::ranges::find(number_types, type.substr(1), &NumberType::numpy_name);
    if (type_ == number_types.end())
      file.refuse(fmt::format("it holds NumPy's type {}; save it as float32, float64, integers or booleans", type));
    byte_order_ = type.front() == '>' ? std::endian::big : std::endian::little;
    is_first_fastest_ = value_of("'fortran_order': *(True|False)") == "True";
    const std::string shape = value_of(R"('shape': *\(([\d, L]*)\))");
    const std::regex count(R"(\d{1,18})");
    for (std::sregex_iterator match(shape.begin(), shape.end(), count); match != std::sregex_iterator(); ++match)
      shape_.push_back(std::stoll(match->str()));
    data_.remove_prefix(header.size());
    if (wanted_bytes() > static_cast<double>(data_.size()))
      file.refuse(
          fmt::format("it is cut short: its shape takes {:.0f} bytes, and it has {}", wanted_bytes(), data_.size()));
  }

  void describe_raw(const Entry& table, const Counts& shape) {
    const Entry file = table["file"];
    if (data_.starts_with("PK\3\4")) file.refuse("that is a zip or .npz archive; save the one array with numpy.save");
    if (!table["type"])
      table["type"].refuse("the file is neither HDF5 nor .npy; if it is raw binary, give its type, such as \"f32\"");
    if (table["dataset"]) table["dataset"].refuse("the file is not HDF5; remove this");
    std::array<std::string_view, number_types.size()> names;
    std::ranges::transform(number_types, names.begin(), &NumberType::name);
    type_ = &number_types[table["type"].choice(names)];
    const bool is_big_endian =
        table["byte_order"] && table["byte_order"].choice(std::array<std::string_view, 2>{"little", "big"}) == 1;
    byte_order_ = is_big_endian ? std::endian::big : std::endian::little;
    if (table["skip"]) data_.remove_prefix(table["skip"].integer(0, std::ssize(data_)));
    has_header_ = false;
    shape_ = shape.empty() ? Counts{std::ssize(data_) / type_->bytes} : shape;
    const double ratio = static_cast<double>(data_.size()) / wanted_bytes();
    if (ratio == 1) return;
    const auto* fitting = std::ranges::find(number_types, ratio * type_->bytes, &NumberType::bytes);
    file.refuse(fmt::format("it has {} bytes, and {} numbers of type {} take {:.0f}; {}", data_.size(),
                            fmt::join(shape_, " x "), type_->name, wanted_bytes(),
                            fitting != number_types.end() ? fmt::format("is its type {}?", fitting->name)
                                                          : "check its type and shape, or skip its header"));
  }

  std::unique_ptr<Mapping> mapping_;
  std::string_view data_;
  const NumberType* type_ = nullptr;
  std::endian byte_order_ = std::endian::native;
};

/// MATLAB puts a block of its own first.
bool is_hdf5(std::string_view bytes) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  for (std::size_t at = 0; at < bytes.size(); at = std::max<std::size_t>(512, 2 * at))
    if (bytes.substr(at).starts_with(signature)) return true;
  return false;
}

/// HDF5 lets one thread read at a time, so it is passed by where the numbers need no unpacking.
std::unique_ptr<const ArrayFile> open_dataset(std::unique_ptr<Mapping> mapping, const Entry& table) {
  auto [array, plain] = open_hdf5_array(table);
  if (!plain || plain->file != table["file"].path()) return std::move(array);
  return std::make_unique<PlainArray>(std::move(mapping), *plain, array->shape());
}

}  // namespace

std::int64_t product_of(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{1}, std::multiplies{});
}

std::unique_ptr<const ArrayFile> ArrayFile::open(const Entry& table, const Counts& raw_shape) {
  table.allow_only({"file", "dataset", "type", "byte_order", "skip"});
  auto mapping = std::make_unique<Mapping>(table["file"]);
  auto array = is_hdf5(mapping->bytes) ? open_dataset(std::move(mapping), table)
                                       : std::make_unique<PlainArray>(std::move(mapping), table, raw_shape);
  double count = 1;
  for (const std::int64_t length : array->shape()) count *= std::max(static_cast<double>(length), 0.0);
  if (!(count >= 1 && count <= 1e16))
    table["file"].refuse(
        fmt::format("its shape is ({}); an array has from 1 to 1e16 numbers", fmt::join(array->shape(), ", ")));
  return array;
}

}  // namespace seam
