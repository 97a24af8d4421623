// What each device and part did when.
#pragma once

#include <string>

#include "seam/timing/timeline.hpp"

namespace seam {

struct Trace {
  struct DeviceNames {
    std::string label;
    std::vector<std::string> tracks;
  };

  std::vector<DeviceNames> devices;
  std::vector<TraceSpan> spans;  // by device

  /// Whether a device had more spans than are kept.
  bool is_cut_short() const;
};

/// In the Trace Event format, which Perfetto reads: a process for each device, and a thread for its exchange and each
/// part. `basis` follows each device's name.
std::string trace_events(const Trace& trace, std::string_view basis);

}  // namespace seam
