// The messages of a halo plan, grouped by the pair of devices that they pass between.
#pragma once

#include <vector>

#include "seam/grid/halo_plan.hpp"
#include "seam/transport/transport.hpp"

namespace seam {

/// The messages from one device to one other, which travel as one parcel.
struct Link {
  int from = 0, to = 0;
  std::vector<Message> messages;
  TransportKind transport = TransportKind::direct;
  std::optional<LinkSpeed> emulated{};  // a slower link that its parcels are held back to
  bool holds_own = false;               // also what a part sends to itself

  /// Its messages go straight from part to part, with no parcel.
  bool is_inner() const { return from == to && transport == TransportKind::direct; }

  /// Calls `visit(message, offset)` for each message of the given fields, and returns the size of their parcel.
  template <class Visit>
  std::size_t lay_out(Precision precision, const std::vector<bool>& fields, Visit&& visit) const {
    constexpr std::size_t alignment = 16;  // lets the copy kernel move whole vectors
    std::size_t offset = 0;
    for (const Message& message : messages) {
      if (!fields.empty() && !fields[message.field]) continue;
      visit(message, offset);
      offset += round_up(message.box.volume() * size_of(precision), alignment);
    }
    return offset;
  }

  /// Of the parcel, as far as it crosses the emulated link.
  double emulated_bytes(Precision precision, const std::vector<bool>& fields) const {
    double bytes = 0;
    lay_out(precision, fields, [&](const Message& message, std::size_t /*offset*/) {
      if (message.from != message.to || holds_own) bytes += 1.0 * message.box.volume() * size_of(precision);
    });
    return emulated ? bytes : 0;
  }

  /// With no fields given, of all.
  std::size_t parcel_bytes(Precision precision, const std::vector<bool>& fields = {}) const {
    return lay_out(precision, fields, [](const Message& /*message*/, std::size_t /*offset*/) {});
  }
};

std::vector<Link> group_into_links(const std::vector<Message>& messages, int parts, int devices,
                                   TransportKind transport);

}  // namespace seam
