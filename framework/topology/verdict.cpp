#include "seam/topology/verdict.hpp"

namespace seam {

Verdict verdict_on(const PeerEvidence& evidence) {
  // Healthy PCIe machines show down to 0.7 one way, and are no slower both ways. Faulty ones show 0.45 and less.
  constexpr double least_share_of_staged = 0.6;
  if (evidence.has_hung) return Verdict::hung;
  if (evidence.is_corrupt) return Verdict::corrupt;
  if (evidence.is_refused) return Verdict::no_peer;
  if (!evidence.peer_gbps) return Verdict::unknown;
  return *evidence.peer_gbps < least_share_of_staged * evidence.staged_gbps.value_or(0) ? Verdict::slow_peer
                                                                                        : Verdict::ok;
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"hung", "corrupt", "no-peer", "slow-peer", "ok", "unknown"};
  return names[static_cast<std::size_t>(verdict)];
}

std::string_view advice_on(Verdict verdict) {
  constexpr std::array advice{
      "A transfer never finished. The usual cause is PCIe access control (ACS) or an IOMMU that drops traffic between "
      "cards. Run with --transport staged. To mend it, turn ACS off in the firmware, or boot with iommu=pt.",
      "Data arrived changed. The usual cause is an IOMMU, or a driver that offers peer access which the card or board "
      "lacks. Seam avoids that transport for the pair; other programs may not. Try iommu=pt or a newer driver.",
      "The cards cannot reach each other's memory. That is usual for consumer cards, across processor sockets, and in "
      "virtual machines and containers. Seam stages the pair through host memory.",
      "Peer copies are much slower than going through host memory, most likely because ACS or an IOMMU sends them by "
      "way of the processor. Seam stages the pair. To mend it, turn ACS off in the firmware, or boot with iommu=pt.",
      "",
      "No peer transfer was measured, or only a slow one with no staged one to compare. Run `seam links` on the "
      "machine itself to test the pair."};
  return advice[static_cast<std::size_t>(verdict)];
}

}  // namespace seam
