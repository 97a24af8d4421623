#include "seam/timing/ledger.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace seam {
namespace {

struct Prevails {
  bool operator()(const Span* a, const Span* b) const {
    return std::tie(a->cause, a->end, a) < std::tie(b->cause, b->end, b);
  }
};
using OpenSpans = std::set<const Span*, Prevails>;

/// While one part's kernel keeps the device busy, a faster exchange would gain the others nothing, so theirs is hidden.
void book_to_parts(const OpenSpans& open, double seconds, std::span<Ledger> ledgers) {
  const Span first = open.empty() ? Span{} : Span{(*open.begin())->cause, (*open.begin())->part};
  const bool has_link = std::ranges::any_of(open, [](const Span* span) { return span->cause == Cause::link; });
  for (int part = 0; part < std::ssize(ledgers); ++part) {
    ledgers[part][first.cause == Cause::compute && first.part != part ? Cause::shared : first.cause] += seconds;
    if (has_link && first.cause != Cause::link) ledgers[part].hidden_link += seconds;
  }
}

}  // namespace

Ledger mean_of(std::span<const Ledger> ledgers) {
  Ledger sum;
  for (const Ledger& ledger : ledgers) sum += ledger;
  return sum * (1 / static_cast<double>(ledgers.size()));
}

std::string summary_of(std::span<const Ledger> ledgers) {
  const Ledger mean = mean_of(ledgers);
  std::vector<std::string> entries;
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    if (mean.seconds[cause] > 0)
      entries.push_back(fmt::format("{} {:.1f}%", cause_names[cause], 100 * mean.seconds[cause] / mean.total()));
  return fmt::format("{:.3g} s{}{}", mean.total(), entries.empty() ? "" : ": ", fmt::join(entries, ", "));
}

Account& Account::operator+=(const Account& other) {
  for (std::size_t part = 0; part < ledgers.size(); ++part) ledgers[part] += other.ledgers[part];
  for (const auto& [tally, added] : other.tallies) tallies[tally] += added;
  return *this;
}

Account book(std::span<const Span> spans, double end, int parts) {
  std::vector<std::pair<double, const Span*>> edges;
  for (const Span& span : spans)
    for (const double time : {span.begin, span.end}) edges.emplace_back(std::clamp(time, 0.0, end), &span);
  std::sort(edges.begin(), edges.end());

  Account account{std::vector<Ledger>(parts)};
  OpenSpans open;
  double now = 0;
  const auto book_until = [&](double time) {
    const double seconds = time - std::exchange(now, time);
    if (seconds == 0) return;
    book_to_parts(open, seconds, account.ledgers);
    for (const Span* span : open)
      for (Tally* tally : span->tallies)
        account.tallies[tally] += {seconds, (*open.begin())->cause == Cause::link ? seconds : 0};
  };
  for (const auto& [time, span] : edges) {
    book_until(time);
    if (open.erase(span) == 0) open.insert(span);
  }
  book_until(end);
  return account;
}

}  // namespace seam
