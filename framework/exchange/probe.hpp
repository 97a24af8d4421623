// Tries links out with the very exchange that a simulation uses.
#pragma once

#include <span>

#include "seam/exchange/fabric.hpp"

namespace seam {

struct Trial {
  int from = 0, to = 0;
  TransportKind transport = TransportKind::direct;
};

struct Reading {
  bool is_refused = false, is_corrupt = false;
  double seconds = 0;           // for the median message, from outbox to inbox
  double bytes_per_second = 0;  // of the best one's slower half
  double bytes = 0;

  bool is_sound() const { return !is_refused && !is_corrupt; }
};

/// Sends patterns of `bytes` over all these links at once, checks them and times them. All ranks call it together.
std::vector<Reading> probe(Fabric& fabric, std::span<const Trial> trials, std::size_t bytes);

}  // namespace seam
