#include "seam/timing/bottleneck.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace seam {
namespace {

/// Also names the largest loss, if that is worth it and is not the links.
std::string compute_sentence(const Ledger& percent) {
  constexpr double worth_naming = 5;
  const auto* loss = std::max_element(percent.seconds.begin() + 1, percent.seconds.end());
  const bool is_named = *loss >= worth_naming && *loss > percent[Cause::link];
  return fmt::format("The bottleneck is compute: kernels take {:.0f}% of the time, {}and waiting for links {:.0f}%.",
                     percent[Cause::compute],
                     is_named ? fmt::format("{} {:.0f}%, ", cause_names[loss - percent.seconds.begin()], *loss) : "",
                     percent[Cause::link]);
}

}  // namespace

std::string name_bottleneck(std::span<const Ledger> ledgers, std::string_view slowest_link) {
  const Ledger mean = mean_of(ledgers);
  if (mean.total() <= 0) return "";
  Ledger percent = mean * (100 / mean.total());
  percent[Cause::compute] += std::exchange(percent[Cause::shared], 0);  // the other parts' kernels
  const auto cause = static_cast<Cause>(std::ranges::max_element(percent.seconds) - percent.seconds.begin());
  const double share = percent[cause];
  switch (cause) {
    case Cause::halo:
      return fmt::format(
          "The bottleneck is the halo: packing ghosts and filling walls take {:.0f}% of the time, so use "
          "larger parts.",
          share);
    case Cause::link:
      return fmt::format(
          "The bottleneck is the link{}{}: waiting for ghosts takes {:.0f}% of the time, and compute {:.0f}%.",
          slowest_link.empty() ? "" : " ", slowest_link, share, percent[Cause::compute]);
    case Cause::imbalance: {
      const auto latest =
          std::ranges::min_element(ledgers, {}, [](const Ledger& own) { return own[Cause::imbalance]; });
      return fmt::format(
          "The bottleneck is imbalance: parts wait {:.0f}% of the time for late neighbours, and part {} "
          "waits the least.",
          share, latest - ledgers.begin());
    }
    case Cause::reduce:
      return fmt::format("The bottleneck is the reduction: waiting for it takes {:.0f}% of the time.", share);
    case Cause::output:
      return fmt::format(
          "The bottleneck is output: snapshots stall {:.0f}% of the time, so write fewer or use a faster "
          "disk.",
          share);
    case Cause::host:
      return fmt::format("The bottleneck is the host: devices wait {:.0f}% of the time for work to be issued.", share);
    default: return compute_sentence(percent);
  }
}

}  // namespace seam
