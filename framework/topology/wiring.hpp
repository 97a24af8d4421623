// How devices are connected, as far as can be told without measuring.
#pragma once

#include <map>
#include <optional>

#include "seam/device/ranks.hpp"

namespace seam {

struct Wire {
  std::string_view kind;  // nvlink, pcie, host, network, same-device or unknown
  double gbps;            // nominal, one way; good only for comparing wires
};

/// The table that `nvidia-smi topo -m` prints, by GPU number.
using WireTable = std::map<std::pair<int, int>, Wire>;

/// Finds the table among other text. Empty if there is none.
WireTable read_wire_table(std::string text);

/// Without asking the driver.
Wire guess_wire(const DeviceInfo& from, const DeviceInfo& to);

class Wiring {
 public:
  /// Asks the driver of each machine that has several of these GPUs. All ranks call it together.
  explicit Wiring(const Devices& devices);

  Wire between(const DeviceInfo& from, const DeviceInfo& to) const;
  /// As many of the devices as can be found of which every two have that kind of wire.
  Devices largest_set(const Devices& devices, std::string_view kind) const;

 private:
  struct View {
    std::map<std::string, int> numbers;  // by UUID
    WireTable table;
  };
  std::vector<View> views_;  // by rank, since a launcher may show each only some GPUs
};

}  // namespace seam
