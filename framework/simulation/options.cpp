#include "seam/simulation/options.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <numeric>

#include "seam/device/host.hpp"
#include "seam/simulation/words.hpp"

namespace seam {
namespace {

template <class Value, class Read>
void choose(Choice<Value>& choice, const Entry& entry, Read&& read) {
  choice.origin = entry.origin();
  if (entry && !entry.is("auto")) choice.emplace(read(entry));
}

/// Reads [2, 4], a single number, or a text such as "2x4" or "2,4".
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

Options read_options(const Entry& run) {
  run.allow_only(
      {"devices", "parts", "split", "weights", "fuse", "overlap", "transport", "executor", "shared_memory_kib"});
  Options options;
  choose(options.parts, run["parts"], [](const Entry& entry) { return entry.integer(1, Options::max_parts); });
  choose(options.fuse, run["fuse"], [](const Entry& entry) { return entry.integer(1, Options::max_fuse); });
  choose(options.split, run["split"],
         [](const Entry& entry) { return read_numbers(entry, 1, "write it as in 2x2x2"); });
  choose(options.overlap, run["overlap"], [](const Entry& entry) {
    return entry.is_text() ? entry.choice(std::array<std::string_view, 3>{"on", "off", "auto"}) == 0 : entry.boolean();
  });
  choose(options.transport, run["transport"], [](const Entry& entry) {
    const auto kind = static_cast<TransportKind>(entry.choice(transport_names));
    if (kind == TransportKind::nccl && !has_nccl()) entry.refuse("this build has no NCCL; use copy or staged");
    return kind;
  });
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

std::size_t DeviceChoice::free_bytes() const {
  std::map<std::string, Device*> distinct;  // CPU threads have no UUID, and share one memory
  for (const auto& device : devices) distinct[device->info().uuid] = device.get();
  std::size_t bytes = 0;
  for (const auto& [uuid, device] : distinct) bytes += device->free_bytes();
  return bytes;
}

DeviceChoice choose_devices(const Entry& devices, const Options& options) {
  const bool is_auto = !devices || devices.is("auto");
  const GpuSearch search = devices.is("cpu") ? GpuSearch{{}, "the CPU was asked for"} : find_gpus();
  if (devices.is("cpu") || (is_auto && search.gpus.empty())) {
    DeviceChoice choice{{}, search.why_none};
    for (int i = 0; i < options.parts.value_or(host_threads()); ++i) choice.devices.push_back(make_cpu_device(i));
    return choice;
  }

  const bool wants_all = is_auto || devices.is("gpu");
  const std::vector<int> numbers =
      wants_all ? std::vector<int>{} : read_numbers(devices, 0, "use auto, cpu, gpu, or GPU numbers as in 0,2");
  if (search.gpus.empty()) devices.refuse(fmt::format("there is no GPU, as {}; use cpu", search.why_none));
  DeviceChoice choice{wants_all ? search.gpus : Devices{}, ""};
  for (const int number : numbers) {
    if (number >= std::ssize(search.gpus))
      devices.refuse(fmt::format("this machine has {}, numbered from 0", counted(std::ssize(search.gpus), "GPU")));
    choice.devices.push_back(search.gpus[number]);
  }
  return choice;
}

}  // namespace seam
