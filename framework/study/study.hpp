// A scaling study, however its figures were had.
#pragma once

#include <optional>
#include <string>

#include "seam/timing/ledger.hpp"

namespace seam {

struct StudyPoint {
  int parts = 1, fuse = 1;
  std::vector<int> cells, split;
  bool overlap = false, shared_device = false;
  std::string transport;  // as in "6 direct, 2 staged"
  double seconds_per_step = 0;
  std::vector<double> repeats;  // their seconds a step; none if it is predicted
  double efficiency = 1;
  Ledger ledger;  // of one step, as the mean over the parts
  double computed_twice = 0;
  std::size_t device_bytes = 0;  // of the fullest device
  std::string bottleneck;

  /// Over one part, if the series had scaled perfectly up to its first point.
  double speedup() const { return efficiency * parts; }
  /// The repeats' range, over their median.
  std::optional<double> spread() const;
};

struct StudyLink {
  std::string from, to, kind, transport;
  std::optional<double> gbps;
  std::string verdict{};
};

struct StudySeries {
  std::string label;
  std::string basis;  // measured, emulated or predicted; for links alone, also imported
  std::string problem, devices;
  bool is_weak = false;
  std::vector<std::string> notes;
  std::vector<StudyPoint> points;
  std::vector<StudyLink> links;

  /// Against a point with the first one's parts.
  void set_efficiencies(const StudyPoint& first);
  /// Such as "emulated; parts shared a device".
  std::string caveat() const;
  /// The last point's bottleneck; empty if there is none.
  std::string conclusion() const;
};

/// How long a point is measured for.
struct Effort {
  int repeats = 5;
  double seconds = 1;  // for each, unless the problem's steps take less
};

using Study = std::vector<StudySeries>;

std::string caveat_for(std::string_view basis, bool shared_device);

/// "1.25 ms"
std::string in_time(double seconds);

}  // namespace seam
