#include "seam/simulation/options.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numeric>

namespace seam {
namespace {

template <class Value, class Read>
void choose(Choice<Value>& choice, const Entry& entry, Read&& read) {
  choice.origin = entry.origin();
  if (entry && !entry.is("auto")) choice.emplace(read(entry));
}

bool read_switch(const Entry& entry) {
  return entry.is_text() ? entry.choice(std::array<std::string_view, 3>{"on", "off", "auto"}) == 0 : entry.boolean();
}

/// A split and a list of weights each imply the number of parts.
void imply_parts(Options& options, double parts, const Origin& origin) {
  if (parts < 1 || parts > Options::max_parts)
    origin.refuse(fmt::format("a job has 1 to {} parts", Options::max_parts));
  if (options.parts && *options.parts != parts)
    origin.refuse(fmt::format("is for {} parts, but {} asks for {}; make them agree", parts, options.parts.origin.text,
                              *options.parts));
  if (!options.parts) options.parts = {static_cast<int>(parts), origin};
}

}  // namespace

std::vector<int> read_numbers(const Entry& entry, int least, std::string_view remedy) {
  std::vector<int> numbers;
  if (!entry.is_text()) {
    for (const Entry& item : entry.is_list() ? entry.list() : std::vector{entry})
      numbers.push_back(static_cast<int>(item.integer(least, Options::max_parts)));
    if (numbers.empty()) entry.refuse(remedy);
    return numbers;
  }
  std::string text = entry.text();
  std::erase(text, ' ');
  for (std::size_t at = 0; at <= text.size();) {
    const std::size_t end = std::min(text.find_first_of("xX,", at), text.size());
    int& number = numbers.emplace_back(least - 1);
    if (std::from_chars(&text[at], &text[end], number).ptr != &text[end] || number < least ||
        number > Options::max_parts)
      entry.refuse(remedy);
    at = end + 1;
  }
  return numbers;
}

Options read_options(const Entry& run) {
  run.allow_only({"devices", "parts", "split", "weights", "fuse", "overlap", "transport", "executor", "graphs",
                  "timeout", "link", "ledger", "shared_memory_kib"});
  Options options;
  choose(options.parts, run["parts"], [](const Entry& entry) { return entry.integer(1, Options::max_parts); });
  choose(options.fuse, run["fuse"], [](const Entry& entry) { return entry.integer(1, Options::max_fuse); });
  choose(options.split, run["split"],
         [](const Entry& entry) { return read_numbers(entry, 1, "write it as in 2x2x2"); });
  choose(options.overlap, run["overlap"], read_switch);
  choose(options.graphs, run["graphs"], read_switch);
  choose(options.timeout, run["timeout"], [](const Entry& entry) {
    if (entry.number() < 1) entry.refuse("give at least 1 second");
    return entry.number();
  });
  choose(options.transport, run["transport"],
         [](const Entry& entry) { return static_cast<TransportKind>(entry.choice(transport_names)); });
  if (!run["link"].is("none"))
    choose(options.link, run["link"], [&](const Entry& entry) {
      if (!entry.is_text()) entry.refuse("give a preset such as pcie4, or figures with their units, as in 12GB/s,10us");
      return read_link(entry.text(), options.transport, entry.origin());
    });
  if (const Entry ledger = run["ledger"])
    options.timing = static_cast<Timing>(ledger.choice(std::array<std::string_view, 3>{"auto", "full", "off"}));
  choose(options.executor, run["executor"],
         [](const Entry& entry) { return static_cast<Executor>(entry.choice(executor_names)); });
  choose(options.shared_bytes, run["shared_memory_kib"],
         [](const Entry& entry) { return entry.integer(0, 1024) * 1024; });
  choose(options.weights, run["weights"], [](const Entry& entry) {
    std::vector<double> weights;
    for (const Entry& item : entry.list()) weights.push_back(item.positive());
    const double greatest =
        std::accumulate(weights.begin(), weights.end(), 0.0, [](double a, double b) { return std::max(a, b); });
    for (double& weight : weights) weight = std::max(weight / greatest, 1e-9);
    return weights;
  });

  if (options.split)
    imply_parts(options, std::accumulate(options.split->begin(), options.split->end(), 1.0, std::multiplies{}),
                options.split.origin);
  if (options.weights) imply_parts(options, static_cast<double>(options.weights->size()), options.weights.origin);
  return options;
}

}  // namespace seam
