// What measurements say of the peer link between two devices.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace seam {

struct PeerEvidence {
  bool has_hung = false, is_corrupt = false, is_refused = false;
  std::optional<double> peer_gbps, staged_gbps;  // one way
};

/// The first that the evidence shows.
enum class Verdict { hung, corrupt, no_peer, slow_peer, ok, unknown };

Verdict verdict_on(const PeerEvidence& evidence);
std::string_view name_of(Verdict verdict);
/// The likely cause, and what to try.
std::string_view advice_on(Verdict verdict);

}  // namespace seam
