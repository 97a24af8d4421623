// Chooses each link's transport from what it is seen to do.
#pragma once

#include <optional>

#include "seam/exchange/link.hpp"
#include "seam/exchange/probe.hpp"
#include "seam/topology/verdict.hpp"

namespace seam {

/// The transports worth trying between these devices: NCCL if each is a GPU of its own, and MPI if they span ranks.
std::vector<TransportKind> transports_among(const Devices& devices);

using Readings = std::map<TransportKind, Reading>;

/// Of the peer link, by `direct` and `copy` against `staged`.
PeerEvidence peer_evidence(const Readings& readings);

/// The transport that `auto` takes, if any is sound.
std::optional<TransportKind> best_transport(Readings readings, bool overlaps = false);

struct Preference {
  std::optional<TransportKind> named;
  bool keeps_corrupt = false;  // for `seam verify`, which is to show what a link does
  bool overlaps = false;       // transfers run beside kernels
};

/// Probes the links and sets their transports. A named one is kept unless it is refused or corrupts. Returns a line for
/// each pair that is not as it should be. All ranks call it together.
std::vector<std::string> choose_transports(std::vector<Link>& links, Fabric& fabric, const Preference& preference);

}  // namespace seam
