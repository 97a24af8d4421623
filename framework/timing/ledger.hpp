// Where a part's time went.
#pragma once

#include <array>
#include <span>
#include <string_view>

namespace seam {

/// An instant goes to the first of these that applies.
enum class Cause { compute, halo, link, imbalance, reduce, output, shared, host };

constexpr std::array<std::string_view, 8> cause_names{"compute", "halo",   "link",   "imbalance",
                                                      "reduce",  "output", "shared", "host"};

struct Ledger {
  std::array<double, cause_names.size()> seconds{};

  double& operator[](Cause cause) { return seconds[static_cast<std::size_t>(cause)]; }
  double operator[](Cause cause) const { return seconds[static_cast<std::size_t>(cause)]; }

  Ledger& operator+=(const Ledger& other) {
    for (std::size_t cause = 0; cause < seconds.size(); ++cause) seconds[cause] += other.seconds[cause];
    return *this;
  }
  friend Ledger operator*(Ledger ledger, double factor) {
    for (double& entry : ledger.seconds) entry *= factor;
    return ledger;
  }
};

/// A stretch of one device's clock. `compute` is one part's; the other causes hold for all parts of the device.
struct Span {
  Cause cause = Cause::host;
  int part = 0;  // among the device's
  double begin = 0, end = 0;
};

/// Books the time from `begin` to `end` for each part of a device. A kernel fills a GPU, so of the parts whose kernels
/// have been launched, the one that ends first holds the device, and the others' time is `shared`.
void book(std::span<const Span> spans, double begin, double end, std::span<Ledger> ledgers);

}  // namespace seam
