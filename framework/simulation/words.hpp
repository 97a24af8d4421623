// How quantities are spelt in messages.
#pragma once

#include <fmt/ranges.h>

#include <array>
#include <string>
#include <vector>

#include "seam/kernels/layout.hpp"

namespace seam {

constexpr std::string_view name_of(Precision precision) { return precision == Precision::f32 ? "f32" : "f64"; }

/// "17.2 GB"
inline std::string in_bytes(std::size_t bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1000;
  return fmt::format("{:.3g} {}", amount, units[unit]);
}

/// "1x2x4"
inline std::string in_axes(Index size, int dims) {
  return dims == 2 ? fmt::format("{}x{}", size.x, size.y) : fmt::format("{}x{}x{}", size.x, size.y, size.z);
}

/// Its first `dims` entries.
inline std::vector<int> as_list(Index index, int dims) {
  std::vector<int> list{index.x, index.y, index.z};
  list.resize(dims);
  return list;
}

/// "1 part", "8 parts"
inline std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace seam
