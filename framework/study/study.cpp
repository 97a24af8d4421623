#include "seam/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "seam/simulation/words.hpp"

namespace seam {

std::optional<double> StudyPoint::spread() const {
  if (repeats.size() < 2) return std::nullopt;
  return (std::ranges::max(repeats) - std::ranges::min(repeats)) / seconds_per_step;
}

void StudySeries::set_efficiencies(const StudyPoint& first) {
  for (StudyPoint& point : points)
    point.efficiency =
        first.seconds_per_step / point.seconds_per_step * (is_weak ? 1 : 1.0 * first.parts / point.parts);
}

std::string StudySeries::caveat() const {
  return caveat_for(basis, std::ranges::any_of(points, &StudyPoint::shared_device));
}

std::string StudySeries::conclusion() const {
  if (points.empty() || !points.back().bottleneck.starts_with("The ")) return "";
  return fmt::format("With {}, t{}", counted(points.back().parts, "part"), points.back().bottleneck.substr(1));
}

std::string caveat_for(std::string_view basis, bool shared_device) {
  return fmt::format("{}{}", basis, shared_device ? "; parts shared a device" : "");
}

std::string in_time(double seconds) {
  if (seconds >= 999.5) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 999.5e-3) return fmt::format("{:.3g} s", seconds);
  return seconds >= 999.5e-6 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} us", seconds * 1e6);
}

}  // namespace seam
