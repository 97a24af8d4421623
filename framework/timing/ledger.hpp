// Where a part's time went.
#pragma once

#include <array>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace seam {

/// An instant goes to the first of these that applies.
enum class Cause { compute, halo, link, imbalance, reduce, output, shared, host };

constexpr std::array<std::string_view, 8> cause_names{"compute", "halo",   "link",   "imbalance",
                                                      "reduce",  "output", "shared", "host"};

struct Ledger {
  std::array<double, cause_names.size()> seconds{};
  double hidden_link = 0;  // no entry: ghosts were on their way, and the time went to an earlier cause

  double& operator[](Cause cause) { return seconds[static_cast<std::size_t>(cause)]; }
  double operator[](Cause cause) const { return seconds[static_cast<std::size_t>(cause)]; }
  double total() const { return std::accumulate(seconds.begin(), seconds.end(), 0.0); }

  Ledger& operator+=(const Ledger& other) {
    for (std::size_t cause = 0; cause < seconds.size(); ++cause) seconds[cause] += other.seconds[cause];
    hidden_link += other.hidden_link;
    return *this;
  }
  friend Ledger operator*(Ledger ledger, double factor) {
    for (double& entry : ledger.seconds) entry *= factor;
    ledger.hidden_link *= factor;
    return ledger;
  }
};

Ledger mean_of(std::span<const Ledger> ledgers);
/// Such as "2.1 s: compute 93.0%, halo 4.5%, link 2.5%", for their mean.
std::string summary_of(std::span<const Ledger> ledgers);

/// The time that one end of a link spent on its transfers, and how much of that no kernel hid.
struct Tally {
  double busy = 0, exposed = 0;

  Tally& operator+=(const Tally& other) { return *this = {busy + other.busy, exposed + other.exposed}; }
  friend Tally operator*(const Tally& tally, double factor) { return {tally.busy * factor, tally.exposed * factor}; }
};

/// A stretch of one device's clock. `compute` is one part's; the other causes hold for all parts of the device.
struct Span {
  Cause cause = Cause::host;
  int part = 0;  // among the device's
  double begin = 0, end = 0;
  std::vector<Tally*> tallies{};  // of the links that it is a transfer of
};

/// What a stretch of a device's time adds to its parts' ledgers and to its links' tallies.
struct Account {
  std::vector<Ledger> ledgers;
  std::map<Tally*, Tally> tallies{};

  Account& operator+=(const Account& other);
};

/// Books the time from 0 to `end`. A kernel fills a GPU, so of the parts whose kernels have been launched, the one that
/// ends first holds the device, and the others' time is `shared`.
Account book(std::span<const Span> spans, double end, int parts);

}  // namespace seam
