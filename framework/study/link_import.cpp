#include "seam/study/link_import.hpp"

#include <fmt/format.h>

#include "seam/input/input.hpp"
#include "seam/study/tool_output.hpp"
#include "seam/topology/wiring.hpp"

namespace seam {
namespace {

/// No PCIe link carries this much one way.
constexpr double least_nvlink_gbps = 128;

struct PairFacts {
  std::optional<Wire> wire;
  std::map<Figure, double> figures;  // the best that any test found
  std::map<std::string, double> by_test;
};

/// The tools print no sizes. These are about what they use for a latency and for a rate.
std::vector<Reading> readings_for(double gbps, double microseconds) {
  const auto reading = [](double bytes, double seconds) {
    return Reading{.seconds = seconds, .bytes_per_second = bytes / seconds, .bytes = bytes};
  };
  constexpr double large = 128 << 20;
  std::vector<Reading> readings{reading(large, large / (1e9 * gbps))};
  if (microseconds > 0) readings.insert(readings.begin(), reading(16, 1e-6 * microseconds));
  return readings;
}

PairSurvey survey_of(std::pair<int, int> gpus, PairFacts facts) {
  using enum Figure;
  PairSurvey pair{fmt::format("gpu {}", gpus.first), fmt::format("gpu {}", gpus.second), "unknown"};
  const bool knows_access = facts.figures.contains(peer_access);
  auto& figures = facts.figures;
  // Without peer access, a test of it measures staged copies once more.
  const bool may_be_staged = std::abs(figures[peer_gbps] - figures[staged_gbps]) < 0.03 * figures[staged_gbps];
  if (knows_access && figures[peer_access] == 0)
    pair.readings[{TransportKind::copy, Load::one_way}] = {{.is_refused = true}}, figures[peer_gbps] = 0;
  else if (!knows_access && may_be_staged)
    pair.mishaps.emplace_back("both rates are alike, and the connectivity matrix that would say why is missing");
  else if (figures[peer_gbps] > 0)
    pair.readings[{TransportKind::copy, Load::one_way}] = readings_for(figures[peer_gbps], figures[peer_microseconds]);
  if (figures[staged_gbps] > 0)
    pair.readings[{TransportKind::staged, Load::one_way}] =
        readings_for(figures[staged_gbps], figures[staged_microseconds]);

  if (facts.wire) pair.kind = facts.wire->kind, pair.nominal_gbps = facts.wire->gbps;
  if (pair.kind == "unknown" && figures[peer_gbps] > least_nvlink_gbps) pair.kind = "nvlink";
  return pair;
}

class Importer {
 public:
  void read(const std::string& file) {
    origin_ = {file};
    const std::string text = read_text(file, 16);
    const std::vector<Line> lines = lines_of(printed_form_of_nvbandwidth(text) + text);
    std::string tidied;
    for (const Line& line : lines) tidied += line.text + '\n';
    const int wired = take(read_wire_table(tidied));
    const int tested = take(read_gpu_tables(lines));
    const std::vector<LibraryCurve> curves = read_library_curves(lines);
    if (wired == 0 && tested == 0 && curves.empty())
      origin_.refuse(
          "has no table of GPUs and no bandwidths; give it the output of `nvidia-smi topo -m`, "
          "p2pBandwidthLatencyTest or nvbandwidth for two GPUs or more, or of osu_bw or nccl-tests");
    for (const int count : {wired, tested})
      if (const int earlier = count > 0 ? std::exchange(gpus_, count) : 0; earlier > 0 && earlier != count)
        origin_.refuse(
            fmt::format("has a table of {} GPUs after one of {}; import one machine at a time", count, earlier));
    for (const LibraryCurve& curve : curves) curves_.emplace_back(std::filesystem::path(file).stem().string(), curve);
  }

  LinkSurvey survey() const {
    LinkSurvey survey;
    for (const auto& [gpus, facts] : pairs_) survey.pairs.push_back(survey_of(gpus, facts));
    if (ends_in_peer_test_)
      survey.notes.emplace_back(
          "The output ends within a test of peer copies. If it hung there, run with --transport staged.");
    std::map<std::string, int> uses;
    for (const auto& [name, curve] : curves_) {
      const int use = ++uses[name];
      const std::string source = curves_.size() == 1 ? ""
                                 : use == 1          ? " in " + name
                                                     : fmt::format(" in {} ({})", name, use);
      const bool is_nvlink =
          curve.kind == "unknown" && curve.readings.back().bytes_per_second > 1e9 * least_nvlink_gbps;
      survey.pairs.push_back({"rank 0" + source,
                              "rank 1",
                              std::string(is_nvlink ? "nvlink" : curve.kind),
                              {{{curve.transport, Load::one_way}, curve.readings}}});
    }
    return survey;
  }

 private:
  /// Each returns how many GPUs the tables are of.
  int take(const WireTable& table) {
    for (const auto& [gpus, wire] : table)
      if (const auto earlier = std::exchange(pairs_[gpus].wire, wire); earlier && earlier->kind != wire.kind)
        origin_.refuse("differs from an earlier file; import one machine at a time");
    return table.empty() ? 0 : table.rbegin()->first.first + 1;
  }

  int take(const GpuTables& found) {
    int count = 0;
    ends_in_peer_test_ = ends_in_peer_test_ || found.ends_in_peer_test;
    for (const PairTable& table : found.tables)
      for (const auto& [gpus, figure] : table.by_pair) {
        PairFacts& facts = pairs_[gpus];
        if (facts.by_test.try_emplace(table.test, figure).first->second != figure)
          origin_.refuse(fmt::format("has a second, different result for {}; import one run at a time", table.test));
        facts.figures[table.figure] = std::max(facts.figures[table.figure], figure);
        count = std::max({count, gpus.first + 1, gpus.second + 1});
      }
    return count;
  }

  Origin origin_;
  int gpus_ = 0;
  bool ends_in_peer_test_ = false;
  std::map<std::pair<int, int>, PairFacts> pairs_;
  std::vector<std::pair<std::string, LibraryCurve>> curves_;  // with their files' names
};

}  // namespace

LinkSurvey import_links(const std::vector<std::string>& files) {
  Importer importer;
  for (const std::string& file : files) importer.read(file);
  return importer.survey();
}

}  // namespace seam
