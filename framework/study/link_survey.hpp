// Measures every link between a job's devices.
#pragma once

#include "seam/exchange/choice.hpp"

namespace seam {

/// Who else is sending meanwhile: nobody, the receiver, or every device to another.
enum class Load { one_way, both_ways, all_at_once };
constexpr std::array<std::string_view, 3> load_names{"one_way", "both_ways", "all_at_once"};
constexpr std::array<std::size_t, 4> message_sizes{64, 16 << 10, 1 << 20, 16 << 20};

struct PairSurvey {
  std::string from, to, kind;
  std::map<std::pair<TransportKind, Load>, std::vector<Reading>> readings{};  // by size
  bool has_hung = false;
  std::vector<std::string> mishaps{};  // what kept a measurement from ending
  std::optional<double> nominal_gbps{};

  /// Each transport's, for the largest message.
  Readings under(Load load) const;
  /// Where only a library was measured, its rate stands for the peer link's.
  PeerEvidence evidence() const;
  Verdict verdict() const;
  std::optional<TransportKind> choice() const;
  /// Whether it loses much more when all devices send than when only its own two do.
  bool shares_an_uplink() const;
};

struct LinkSurvey {
  std::vector<DeviceInfo> devices;
  std::vector<PairSurvey> pairs;
  std::vector<std::string> notes{};
};

/// A process that is alone measures in child processes, which call `find_devices`, so that a link that hangs loses only
/// its own figures. Several ranks measure in their own processes. A single device is paired with itself.
LinkSurvey survey_links(const std::function<Devices()>& find_devices, const Ranks& ranks);

}  // namespace seam
