#include "seam/study/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "seam/io/markup.hpp"

namespace seam {
namespace {

constexpr double width = 380, height = 280, left = 58, right = 364, top = 12, bottom = 236;

/// Maps values to places between two ends.
struct Axis {
  std::vector<double> ticks;
  bool is_logarithmic;
  double low_end, high_end;

  double place(double value) const {
    const auto scaled = [&](double of) { return is_logarithmic ? std::log(of) : of; };
    const double span = scaled(ticks.back()) - scaled(ticks.front());
    return std::lerp(low_end, high_end, span > 0 ? (scaled(value) - scaled(ticks.front())) / span : 0.5);
  }
};

/// Round numbers from at most `least` to at least `most`.
std::vector<double> ticks_over(double least, double most, bool is_logarithmic) {
  std::vector<double> ticks;
  if (!is_logarithmic) {
    const double step = 0.25 * std::ceil(most / 1.5);
    for (int i = 0; ticks.empty() || ticks.back() < most * 0.999; ++i) ticks.push_back(i * step);
    return ticks;
  }
  const std::vector<double> digits = most / least > 100 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
  for (auto decade = static_cast<int>(std::floor(std::log10(least))); ticks.empty() || ticks.back() < most; ++decade)
    for (const double digit : digits) {
      const double tick = digit * std::pow(10, decade);
      if (tick <= least * 1.001) ticks.clear();
      if (ticks.empty() || ticks.back() < most) ticks.push_back(tick);
    }
  return ticks;
}

/// The colours are Okabe and Ito's, which people with any colour vision can tell apart.
std::string stroke_of(const Study& study, std::size_t series) {
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777"};
  const std::string& basis = study[series].basis;
  return fmt::format(R"(class="series {}" color="{}")",
                     basis == "emulated" || basis == "predicted" ? basis : "measured",
                     colours[series % colours.size()]);
}

std::string grid_of(const Chart& chart, const Axis& x, const Axis& y) {
  constexpr double label_width = 34;
  std::string svg;
  for (const double tick : y.ticks)
    svg += fmt::format(R"(<path class="rule" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}</text>)",
                       left, y.place(tick), right, left - 8, y.place(tick) + 4, chart.words(tick));
  double taken = -label_width;
  for (const double tick : x.ticks)
    if (x.place(tick) >= taken + label_width)
      svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", taken = x.place(tick),
                         bottom + 18, tick);
  svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">parts</text>)", (left + right) / 2, bottom + 38);
  if (chart.ideal)
    svg += fmt::format(R"(<path class="ideal" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"><title>ideal</title></path>)",
                       x.place(x.ticks.front()), y.place(chart.ideal(x.ticks.front())), x.place(x.ticks.back()),
                       y.place(chart.ideal(x.ticks.back())));
  return svg;
}

}  // namespace

std::string svg_of(const Chart& chart, const Study& study) {
  std::set<double> parts;
  std::set<double> values;
  for (const StudySeries& series : study)
    for (const StudyPoint& point : series.points) {
      parts.insert(point.parts), values.insert(chart.value(point));
      if (chart.ideal) values.insert(chart.ideal(point.parts));
    }
  if (parts.empty()) return "";
  const Axis x{{parts.begin(), parts.end()}, true, left + 8, right - 8};
  const Axis y{ticks_over(*values.begin(), *values.rbegin(), chart.is_logarithmic), chart.is_logarithmic, bottom, top};

  std::string svg = grid_of(chart, x, y);
  for (std::size_t series = 0; series < study.size(); ++series) {
    std::string line;
    std::string dots;
    for (const StudyPoint& point : study[series].points) {
      const double value = chart.value(point);
      line += fmt::format("{:.1f},{:.1f} ", x.place(point.parts), y.place(value));
      dots += fmt::format(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" class="{}"><title>{} ({}), {} parts: {}</title></circle>)",
          x.place(point.parts), y.place(value), point.shared_device ? "hollow" : "full", escaped(study[series].label),
          escaped(caveat_for(study[series].basis, point.shared_device)), point.parts, chart.words(value));
    }
    svg += fmt::format(R"(<g {}><polyline points="{}"/>{}</g>)", stroke_of(study, series), line, dots);
  }
  return fmt::format(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 {1} {2}" role="img" aria-label="{0}">{3}</svg></figure>)",
      chart.title, width, height, svg);
}

std::string svg_key(const Study& study, std::size_t series) {
  return fmt::format(R"(<svg width="34" height="10"><g {}><polyline points="0,5 34,5"/></g></svg>)",
                     stroke_of(study, series));
}

}  // namespace seam
