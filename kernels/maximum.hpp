// A maximum is kept as an integer that sorts as the number does, so the order of its terms cannot matter.
#pragma once

#include <bit>
#include <limits>

namespace seam {

/// Zero is below every number, -0 is below +0, and NaN is above all. The type is the one that `atomicMax` takes.
using MaximumKey = unsigned long long;

constexpr MaximumKey key_sign = MaximumKey{1} << 63;

constexpr MaximumKey to_key(double value) {
  const auto bits = std::bit_cast<MaximumKey>(value);
  const bool is_nan = (bits & ~key_sign) > std::bit_cast<MaximumKey>(std::numeric_limits<double>::infinity());
  return is_nan ? ~MaximumKey{0} : (bits & key_sign) != 0 ? ~bits : bits | key_sign;
}

constexpr double from_key(MaximumKey key) {
  if (key == 0) return -std::numeric_limits<double>::infinity();
  return std::bit_cast<double>((key & key_sign) != 0 ? key & ~key_sign : ~key);
}

}  // namespace seam
