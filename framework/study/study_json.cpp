#include "seam/study/study_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "seam/input/input.hpp"

namespace seam {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const StudyPoint& point) {
  return {{"parts", point.parts},
          {"cells", point.cells},
          {"split", point.split},
          {"fuse", point.fuse},
          {"overlap", point.overlap},
          {"transport", point.transport},
          {"shared_device", point.shared_device},
          {"seconds_per_step", point.seconds_per_step},
          {"repeats", point.repeats},
          {"spread", or_null(point.spread())},
          {"speedup", point.speedup()},
          {"efficiency", point.efficiency},
          {"seconds", json_of(point.ledger)},
          {"hidden_link_seconds", point.ledger.hidden_link},
          {"computed_twice", point.computed_twice},
          {"device_bytes", point.device_bytes},
          {"bottleneck", point.bottleneck}};
}

/// Within what can be drawn.
double figure_at(const Json& json, const std::string& key, double least) {
  const double figure = json.at(key);
  if (!(figure >= least && figure <= 1e15)) throw std::domain_error(fmt::format("{} is {}", key, figure));
  return figure;
}

/// The JSON library would convert any number, also one that does not fit.
template <class Count = int>
Count count_in(const Json& json) {
  if (const double count = json; !(count >= 0 && count < static_cast<double>(std::numeric_limits<Count>::max())))
    throw std::domain_error(fmt::format("{} is no count", count));
  return json;
}

std::vector<int> counts_in(const Json& list) {
  std::vector<int> counts(list.size());
  std::transform(list.begin(), list.end(), counts.begin(), count_in<>);
  return counts;
}

Ledger ledger_in(const Json& holder) {
  Ledger ledger{{}, holder.value("hidden_link_seconds", 0.0)};
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    if (const std::string name(cause_names[cause]); holder.at("seconds").contains(name))
      ledger.seconds[cause] = figure_at(holder["seconds"], name, -1e-9);
  return ledger;
}

/// What a run's JSON and a point's have in common.
StudyPoint schedule_in(const Json& json) {
  StudyPoint point;
  point.fuse = count_in(json.at("fuse")), point.split = counts_in(json.at("split"));
  point.overlap = json.value("overlap", false), point.shared_device = json.value("shared_device", false);
  point.bottleneck = json.value("bottleneck", "");
  return point;
}

StudyPoint point_in(const Json& json) {
  StudyPoint point = schedule_in(json);
  point.parts = static_cast<int>(std::min(figure_at(json, "parts", 1), 1e9));
  point.cells = counts_in(json.value("cells", Json::array())), point.transport = json.value("transport", "");
  point.seconds_per_step = figure_at(json, "seconds_per_step", 1e-15),
  point.repeats = json.value("repeats", point.repeats);
  point.efficiency = figure_at(json, "efficiency", 1e-15), point.ledger = ledger_in(json);
  point.computed_twice = json.value("computed_twice", 0.0),
  point.device_bytes = count_in<std::size_t>(json.value("device_bytes", Json(0)));
  return point;
}

std::vector<StudyLink> links_in(const Json& list) {
  std::vector<StudyLink> links;
  for (const Json& json : list) {
    links.push_back({json.at("from"),
                     json.at("to"),
                     json.value("kind", ""),
                     json.value("transport", ""),
                     {},
                     json.value("verdict", "")});
    const std::string rate = json.contains("gbps")                ? "gbps"
                             : links.back().transport == "staged" ? "staged_gbps"
                                                                  : "peer_gbps";
    if (json.value(rate, Json()).is_number()) links.back().gbps = figure_at(json, rate, 0);
  }
  return links;
}

StudySeries series_in(const Json& json) {
  StudySeries series{json.at("label"),
                     json.at("basis"),
                     json.value("problem", ""),
                     json.value("devices", ""),
                     json.value("scaling", "") == "weak",
                     json.value("notes", std::vector<std::string>{}),
                     {},
                     links_in(json.value("links", Json::array()))};
  for (const Json& point : json.at("points")) series.points.push_back(point_in(point));
  return series;
}

StudyPoint point_of_run(const Json& json) {
  StudyPoint point = schedule_in(json);
  std::vector<Ledger> ledgers;
  for (const Json& part : json.at("parts"))
    ledgers.push_back(ledger_in(part)), point.computed_twice += part.value("computed_twice", 0.0);
  if (ledgers.empty()) throw std::domain_error("it has no parts");
  const double steps = figure_at(json, "steps", 1);
  point.parts = static_cast<int>(ledgers.size()), point.computed_twice /= point.parts;
  point.seconds_per_step = figure_at(json, "wall_seconds", 1e-15) / steps,
  point.ledger = mean_of(ledgers) * (1 / steps);
  return point;
}

}  // namespace

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json json_of(const Ledger& ledger) {
  Json seconds;
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    seconds[std::string(cause_names[cause])] = ledger.seconds[cause];
  return seconds;
}

Json json_of(const Study& study) {
  Json list = Json::array();
  for (const StudySeries& series : study) {
    Json points = Json::array();
    for (const StudyPoint& point : series.points) points.push_back(json_of(point));
    Json links = Json::array();
    for (const StudyLink& link : series.links) {
      links.push_back({{"from", link.from},
                       {"to", link.to},
                       {"kind", link.kind},
                       {"transport", link.transport},
                       {"gbps", or_null(link.gbps)}});
      if (!link.verdict.empty()) links.back()["verdict"] = link.verdict;
    }
    list.push_back({{"label", series.label},
                    {"basis", series.basis},
                    {"scaling", series.is_weak ? "weak" : "strong"},
                    {"problem", series.problem},
                    {"devices", series.devices},
                    {"notes", series.notes},
                    {"points", points},
                    {"links", links}});
  }
  return list;
}

Json read_json(const std::filesystem::path& file) {
  constexpr int deepest = 64;
  const Origin origin{file.string()};
  const auto watch_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest) origin.refuse(fmt::format("is nested more than {} deep", deepest));
    return true;
  };
  Json json = Json::parse(read_text(file, 256), watch_depth, false);
  if (!json.is_object())
    origin.refuse(
        "is not JSON, or is cut off; give a file that --json wrote (`seam links --import` reads other tools' output)");
  return json;
}

Study read_study(const std::filesystem::path& file) try {
  const Json json = read_json(file);
  Study study;
  if (json.contains("series")) {
    for (const Json& series : json["series"]) study.push_back(series_in(series));
    return study;
  }
  StudySeries& series = study.emplace_back();
  series.label = file.stem().string(), series.basis = json.value("basis", "measured");
  series.problem = json.value("problem", ""), series.devices = json.value("devices", "");
  if (!json.contains("pairs")) series.points = {point_of_run(json)};
  series.links = links_in(json.at(series.points.empty() ? "pairs" : "links"));
  return study;
} catch (const InputError&) {
  throw;
} catch (const std::exception& error) {
  Origin{file.string()}.refuse(fmt::format("is not the JSON of scale, predict, run or links ({})", error.what()));
}

}  // namespace seam
