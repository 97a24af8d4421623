#include "seam/timing/trace.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

namespace seam {

bool Trace::is_cut_short() const {
  std::vector<std::size_t> counts(devices.size());
  return std::ranges::any_of(spans, [&](auto& span) { return ++counts[span.device] == Timeline::most_trace_spans; });
}

std::string trace_events(const Trace& trace, std::string_view basis) {
  // Perfetto keeps 0 for the kernel, and takes threads of one number for the same.
  std::vector<std::size_t> first_thread{1};
  std::vector<std::string> events;
  const auto name = [&](std::string_view what, const std::string& text, std::size_t thread) {
    const nlohmann::json event{
        {"ph", "M"}, {"name", what}, {"pid", first_thread.size()}, {"tid", thread}, {"args", {{"name", text}}}};
    events.push_back(event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  };
  for (const auto& [label, tracks] : trace.devices) {
    std::size_t thread = first_thread.back();
    name("process_name", fmt::format("{} ({})", label, basis), thread);
    for (const std::string& track : tracks) name("thread_name", track, thread++);
    first_thread.push_back(thread);
  }

  // Whole nanoseconds, since a span that overlaps the next by a rounding error would be dropped.
  const auto nanoseconds = [](double seconds) { return std::round(seconds * 1e9); };
  std::vector<double> ends(first_thread.back());
  for (const TraceSpan& span : trace.spans) {
    const std::size_t thread = first_thread[span.device] + span.track;
    const double begin = std::max(nanoseconds(span.begin), ends[thread]);
    if (nanoseconds(span.end) <= begin) continue;
    ends[thread] = nanoseconds(span.end);
    events.push_back(fmt::format(R"({{"ph":"X","name":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}})",
                                 span.is_graph ? "graph" : cause_names[static_cast<std::size_t>(span.cause)],
                                 span.device + 1, thread, begin / 1e3, (ends[thread] - begin) / 1e3));
  }
  return fmt::format("{{\"traceEvents\":[\n{}\n]}}\n", fmt::join(events, ",\n"));
}

}  // namespace seam
