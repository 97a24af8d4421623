// Links as the cost model and `--link` know them.
#pragma once

#include "seam/input/error.hpp"
#include "seam/transport/transport.hpp"

namespace seam {

/// A link, by the transport that it is used with.
struct Carrier {
  std::string kind;
  TransportKind transport = TransportKind::direct;
  LinkSpeed speed;
  std::string name{};  // of the preset, or its figures

  /// As the probe would choose it.
  TransportKind transport_for(std::optional<TransportKind> named, bool overlap) const {
    return !named && overlap && transport == TransportKind::direct ? TransportKind::copy : transport;
  }
};

/// Reads a preset such as "pcie4", or figures such as "12GB/s,10us".
Carrier read_link(std::string_view text, std::optional<TransportKind> named, const Origin& origin);

/// What can be expected of a link that has not been measured, from its kind and its nominal rate.
Carrier nominal_carrier(std::string_view kind, double gbps, std::optional<TransportKind> named);

}  // namespace seam
