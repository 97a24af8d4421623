#include "seam/timing/ledger.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <vector>

namespace seam {

void book(std::span<const Span> spans, double begin, double end, std::span<Ledger> ledgers) {
  const auto prevails = [](const Span* a, const Span* b) {
    return std::tie(a->cause, a->end, a) < std::tie(b->cause, b->end, b);
  };
  std::set<const Span*, decltype(prevails)> open;
  std::vector<std::pair<double, const Span*>> edges;
  for (const Span& span : spans)
    for (const double time : {span.begin, span.end}) edges.emplace_back(std::clamp(time, begin, end), &span);
  std::sort(edges.begin(), edges.end());

  const auto book_stretch = [&](double seconds) {
    const auto idle = std::find_if(open.begin(), open.end(), [](auto* span) { return span->cause != Cause::compute; });
    std::vector<Cause> causes(ledgers.size(), idle != open.end() ? (*idle)->cause
                                              : open.empty()     ? Cause::host
                                                                 : Cause::shared);
    for (auto span = open.begin(); span != idle; ++span) causes[(*span)->part] = Cause::shared;
    if (open.begin() != idle) causes[(*open.begin())->part] = Cause::compute;
    for (std::size_t part = 0; part < ledgers.size(); ++part) ledgers[part][causes[part]] += seconds;
  };
  for (const auto& [time, span] : edges) {
    if (time > begin) book_stretch(time - begin);
    begin = time;
    if (open.erase(span) == 0) open.insert(span);
  }
  book_stretch(end - begin);
}

}  // namespace seam
