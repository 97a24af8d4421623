#include "seam/input/field_file.hpp"

#include <fmt/ranges.h>

#include "seam/input/document.hpp"

namespace seam {
namespace {

ArrayFile::Counts in_order(Index points, std::string_view axes) {
  ArrayFile::Counts counts;
  for (const char axis : axes) counts.push_back(points[axis - 'x']);
  return counts;
}

/// Says which order of axes would fit, if any.
std::string remedy_for(const ArrayFile::Counts& shape, Index points, std::string axes) {
  std::ranges::sort(axes);
  do {
    if (in_order(points, axes) == shape) return fmt::format("if its axes are in that order, add axes = \"{}\"", axes);
  } while (std::next_permutation(axes.begin(), axes.end()));
  return "make grid.cells and the file agree";
}

}  // namespace

FieldFile::FieldFile(const Entry& table, Index points, int dims) : points_(points) {
  const std::string usual = dims == 3 ? "zyx" : "yx";
  const std::string axes = table["axes"] ? lower_case(table["axes"].text()) : usual;
  const std::string advice = fmt::format("list the file's axes from the slowest to the fastest, as in \"{}\"", usual);
  if (!std::ranges::is_permutation(axes, usual)) table["axes"].refuse(advice);
  for (const char axis : axes) axes_.push_back(axis - 'x');

  const ArrayFile::Counts wanted = in_order(points, axes);
  array_ = ArrayFile::open(table, wanted);
  if (!array_->has_header() && !table["axes"]) table["axes"].refuse("a raw file does not show its order; " + advice);
  if (array_->shape() != wanted)
    table["file"].refuse(fmt::format("its shape is ({}), and the field's ({}) is ({}); {}",
                                     fmt::join(array_->shape(), ", "), fmt::join(axes, ", "), fmt::join(wanted, ", "),
                                     remedy_for(array_->shape(), points, axes)));
}

std::vector<Box> FieldFile::blocks_of(const Box& box, std::int64_t volume) const {
  const int fastest = array_->is_first_fastest() ? axes_.front() : axes_.back();
  if (fastest == 0) return chunks(box, volume);
  // The file and the field run along different axes, and a block takes whole cache lines of both.
  constexpr int depth = 64;
  std::vector<Box> blocks;
  for (int low = box.low[fastest]; low < box.high[fastest]; low += depth) {
    const int high = std::min(low + depth, box.high[fastest]);
    for (const Box& face : chunks(box.with(fastest, low, low + 1), ceil_div<std::int64_t>(volume, high - low)))
      blocks.push_back(face.with(fastest, low, high));
  }
  return blocks;
}

std::vector<double> FieldFile::values_at(std::array<std::vector<int>, 3> indices) const {
  ArrayFile::Counts first(axes_.size());
  ArrayFile::Counts size(axes_.size());
  std::array<std::int64_t, 3> strides{};
  std::int64_t stride = 1;
  bool is_in_order = std::ranges::is_sorted(axes_, std::greater{});
  for (auto i = std::ssize(axes_) - 1; i >= 0; stride *= size[i--]) {
    std::vector<int>& along = indices[axes_[i]];
    for (int& index : along) index %= points_[axes_[i]];
    const auto [least, greatest] = std::ranges::minmax(along);
    for (int& index : along) index -= least;
    first[i] = least, size[i] = greatest - least + 1, strides[axes_[i]] = stride;
    is_in_order &= std::ranges::adjacent_find(along, [](int a, int b) { return b != a + 1; }) == along.end();
  }
  std::vector<double> block = array_->read(first, size);
  if (is_in_order) return block;
  std::vector<double> values(indices[0].size() * indices[1].size() * indices[2].size());
  auto next = values.begin();
  for (const int z : indices[2])
    for (const int y : indices[1])
      for (const int x : indices[0]) *next++ = block[x * strides[0] + y * strides[1] + z * strides[2]];
  return values;
}

}  // namespace seam
