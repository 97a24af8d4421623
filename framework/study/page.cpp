#include "seam/study/page.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "seam/io/markup.hpp"
#include "seam/study/chart.hpp"
#include "seam/study/tables.hpp"

namespace seam {
namespace {

constexpr std::string_view style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 1180px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.6em } h2 { font-size: 1.2em; margin: 0 0 .2em } p { margin: .3em 0 }
section { border-top: 1px solid #d0d7de; margin-top: 1.5em; padding-top: 1em }
ul { list-style: none; padding: 0 } small { color: #57606a; font-size: .9em; font-weight: normal }
.row { display: flex; flex-wrap: wrap; gap: 1em 2em; margin: 1em 0; align-items: flex-start; overflow-x: auto }
figure { margin: 0; flex: 1 1 320px; max-width: 560px } figure.matrix { flex: 0 1 auto; max-width: none }
figcaption { font-weight: 600; margin-bottom: .4em }
svg text { font-size: 12px; fill: #57606a } .rule { stroke: #e4e8ec } .ideal { stroke: #1c2128; stroke-width: .6 }
.series { stroke: currentColor; stroke-width: 2; fill: none } .full { fill: currentColor } .hollow { fill: #fff }
.emulated polyline { stroke-dasharray: 8 4 } .predicted polyline { stroke-dasharray: 2 3 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .15em .6em; text-align: right } th { color: #57606a; font-weight: 500 }
.matrix td { text-align: center; border: 1px solid #fff; font-size: .85em; line-height: 1.2; padding: .25em .4em }
.matrix small { display: block; color: inherit; font-size: .8em } .bad { outline: 2px solid #cf222e; outline-offset: -2px }
.ledgers { width: 100% } .ledgers td { width: 100%; padding: 2px 0 } .bar { display: flex; height: 20px }
.swatch { display: inline-block; width: .8em; height: .8em; margin-right: .3em }
.keys span { white-space: nowrap; margin-right: .8em; display: inline-block }
i { print-color-adjust: exact } .compute { background: #0072b2 } .halo { background: #56b4e9 } .link { background: #d55e00 }
.imbalance { background: #e69f00 } .reduce { background: #cc79a7 } .output { background: #009e73 }
.shared { background: #c5d4e0 } .host { background: #777 }
)";

std::string heading_of(const StudySeries& series) {
  return fmt::format("{} <small>{}</small>", escaped(series.label), escaped(series.caveat()));
}

std::string overview_of(const Study& study) {
  std::string keys;
  for (std::size_t series = 0; series < study.size(); ++series)
    if (!study[series].points.empty())
      keys += fmt::format("<li>{} {}</li>", svg_key(study, series), heading_of(study[series]));
  if (keys.empty()) return "";
  const std::array<Chart, 3> charts{
      {{"Speed-up", &StudyPoint::speedup, [](double of) { return fmt::format("{:g}", std::round(100 * of) / 100); },
        true, std::identity{}},
       {"Efficiency", &StudyPoint::efficiency, [](double of) { return fmt::format("{:.0f}%", 100 * of); }, false,
        [](double) { return 1; }},
       {"Time a step", &StudyPoint::seconds_per_step, in_time, true}}};
  std::string figures;
  for (const Chart& chart : charts) figures += svg_of(chart, study);
  return fmt::format(
      "<ul>{}</ul><div class=\"row\">{}</div><p><small>Lines are solid if measured, dashed if emulated and dotted if "
      "predicted. At a hollow point, parts shared a device. The thin line is ideal scaling.</small></p>\n",
      keys, figures);
}

std::string ledgers_of(const StudySeries& series) {
  std::string rows;
  for (const StudyPoint& point : series.points) {
    std::string bar;
    for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
      if (const double seconds = point.ledger.seconds[cause]; seconds > 0)
        bar += fmt::format(R"(<i class="{0}" style="width:{1:.2f}%" title="{0}: {1:.1f}%, {2} a step"></i>)",
                           cause_names[cause], 100 * seconds / point.seconds_per_step, in_time(seconds));
    rows += fmt::format(R"(<tr><th>{}{}</th><td><div class="bar">{}</div></td></tr>)", point.parts,
                        point.shared_device ? "*" : "", bar);
  }
  std::string keys;
  for (const std::string_view cause : cause_names)
    keys += fmt::format(R"(<span><i class="swatch {0}"></i>{0}</span>)", cause);
  return fmt::format(
      R"(<figure><figcaption>Where the time goes, by parts</figcaption><table class="ledgers">{}</table>)"
      R"(<p class="keys"><small>{}</small></p></figure>)",
      rows, keys);
}

/// The faster the link, the deeper its green, on one scale for all series.
std::string cell_of(const StudyLink& link) {
  const double depth = link.gbps ? std::clamp(std::log10(*link.gbps) / 3, 0.0, 1.0) : 0;
  const bool is_bad = !link.verdict.empty() && link.verdict != "ok" && link.verdict != "unknown";
  const std::string rate = !link.gbps ? "-" : fmt::format("{:.{}f}", *link.gbps, *link.gbps < 10 ? 2 : 0);
  return fmt::format(
      R"html(<td class="{}" style="background:hsl(160,45%,{:.0f}%)" title="{}">{}<small>{}</small></td>)html",
      is_bad ? "bad" : "", 97 - 42 * depth, escaped(link.transport), rate, escaped(is_bad ? link.verdict : link.kind));
}

std::string matrix_of(const StudySeries& series) {
  constexpr std::size_t most_devices = 32;
  std::vector<std::string> devices;
  std::map<std::pair<std::string, std::string>, const StudyLink*> links;
  for (const StudyLink& link : series.links) {
    links[{link.from, link.to}] = &link;
    for (const std::string& device : {link.from, link.to})
      if (devices.size() < most_devices && std::ranges::count(devices, device) == 0) devices.push_back(device);
  }
  std::string rows = "<tr><th></th>";
  for (const std::string& to : devices) rows += fmt::format("<th>{}</th>", escaped(to));
  for (const std::string& from : devices) {
    rows += fmt::format("</tr><tr><th>{}</th>", escaped(from));
    for (const std::string& to : devices)
      rows += links.contains({from, to}) ? cell_of(*links[{from, to}]) : "<td></td>";
  }
  return fmt::format(
      R"(<figure class="matrix"><figcaption>Links in GB/s, from row to column <small>{}</small></figcaption><table>{}</tr></table></figure>)",
      escaped(series.basis), rows);
}

std::string figures_of(const StudySeries& series) {
  std::string rows;
  for (const auto& row : table_of(series))
    rows += fmt::format("<tr><{0}>{1}</{0}></tr>", rows.empty() ? "th" : "td",
                        fmt::join(row, rows.empty() ? "</th><th>" : "</td><td>"));
  const bool is_shared = std::ranges::any_of(series.points, &StudyPoint::shared_device);
  return fmt::format(
      "<div class=\"row\"><table>{}</table></div><p><small>Hidden is the time that ghosts were on their way during "
      "other work.{}</small></p>",
      rows, is_shared ? " * Parts shared a device, so this is not the speed of a device each." : "");
}

std::string section_of(const StudySeries& series) {
  const bool has_points = !series.points.empty();
  std::string html = fmt::format("<section><h2>{}</h2>", heading_of(series));
  if (has_points) {
    html += fmt::format("<p><small>{} scaling of {}, on {}</small></p>", series.is_weak ? "Weak" : "Strong",
                        escaped(series.problem), escaped(series.devices));
    html += fmt::format("<p>{}</p>", escaped(series.conclusion()));
  }
  for (const std::string& note : series.notes) html += fmt::format("<p><small>Note: {}</small></p>", escaped(note));
  return html + fmt::format("<div class=\"row\">{}{}</div>{}</section>\n", has_points ? ledgers_of(series) : "",
                            series.links.empty() ? "" : matrix_of(series), has_points ? figures_of(series) : "");
}

}  // namespace

std::string page_of(const Study& study) {
  std::string sections;
  for (const StudySeries& series : study) sections += section_of(series);
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
      "content=\"width=device-width\">"
      "<title>Seam scaling study</title><style>{}</style></head>\n<body><h1>Seam scaling "
      "study</h1>\n{}{}</body></html>\n",
      style, overview_of(study), sections);
}

}  // namespace seam
