#include "seam/timing/ledger.hpp"

#include <algorithm>
#include <vector>

namespace seam {

void book(std::span<const Span> spans, double begin, double end, std::span<Ledger> ledgers) {
  struct Edge {
    double time;
    int* open;
    int change;
  };
  std::vector<int> computing(ledgers.size());
  std::array<int, cause_names.size()> open{};
  std::vector<Edge> edges;
  for (const Span& span : spans) {
    int* counter = span.cause == Cause::compute ? &computing[span.part] : &open[static_cast<std::size_t>(span.cause)];
    edges.push_back({std::clamp(span.begin, begin, end), counter, 1});
    edges.push_back({std::clamp(span.end, begin, end), counter, -1});
  }
  std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) { return a.time < b.time; });

  const auto is_open = [](int count) { return count > 0; };
  const auto book_stretch = [&](double seconds) {
    const auto busy = static_cast<double>(std::count_if(computing.begin(), computing.end(), is_open));
    const auto* first = std::find_if(open.begin(), open.end(), is_open);
    const Cause idle = first != open.end() ? Cause(first - open.begin()) : busy > 0 ? Cause::shared : Cause::host;
    for (std::size_t part = 0; part < ledgers.size(); ++part) {
      const double own = computing[part] > 0 ? seconds / busy : 0;
      ledgers[part][Cause::compute] += own;
      ledgers[part][computing[part] > 0 ? Cause::shared : idle] += seconds - own;
    }
  };
  for (const Edge& edge : edges) {
    if (edge.time > begin) book_stretch(edge.time - begin);
    begin = edge.time;
    *edge.open += edge.change;
  }
  book_stretch(end - begin);
}

}  // namespace seam
