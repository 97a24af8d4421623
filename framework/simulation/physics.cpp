#include "seam/simulation/physics.hpp"

#include <fmt/ranges.h>

#include <zlib.h>

#include <atomic>
#include <nlohmann/json.hpp>
#include <set>

#include "seam/device/host.hpp"
#include "seam/input/array_file.hpp"
#include "seam/input/document.hpp"
#include "seam/simulation/words.hpp"

namespace seam {
namespace {

using nlohmann::json;

/// The sum of the CRCs of its blocks, which are whole rows or planes where those are small enough.
std::uint64_t checksum_of(const ArrayFile& array, const Ranks& ranks) {
  const ArrayFile::Counts& shape = array.shape();
  if (shape.empty()) return 0;
  ArrayFile::Counts block = shape;
  ArrayFile::Counts blocks = shape;
  for (std::int64_t axis = std::ssize(shape) - 1, room = 1 << 18; axis >= 0; room /= block[axis--])
    block[axis] = std::min(shape[axis], room), blocks[axis] = ceil_div(shape[axis], block[axis]);

  const std::int64_t begin = product_of(blocks) * ranks.own() / ranks.count();
  const std::int64_t end = product_of(blocks) * (ranks.own() + 1) / ranks.count();
  std::atomic<std::uint64_t> sum = 0;
  parallel_for(end - begin, [&](std::int64_t task) {
    ArrayFile::Counts first = block;
    ArrayFile::Counts size = block;
    for (std::int64_t axis = std::ssize(shape) - 1, rest = begin + task; axis >= 0; rest /= blocks[axis--])
      first[axis] *= rest % blocks[axis], size[axis] = std::min(block[axis], shape[axis] - first[axis]);
    const std::vector<double> values = array.read(first, size);
    sum += crc32_z(begin + task, reinterpret_cast<const Bytef*>(values.data()), values.size() * sizeof(double));
  });
  return ranks.sum(std::vector{sum.load()}).front();
}

/// Null for a solver's own key `file`, which names something else.
std::unique_ptr<const ArrayFile> array_in(const Entry& table) try {
  return ArrayFile::open(table, {});
} catch (const InputError&) {
  return nullptr;
}

json plain(const json& value) {
  if (value.is_number()) return value.get<double>();
  if (value.is_string()) {
    std::string text = lower_case(value.get<std::string>());
    std::erase_if(text, [](unsigned char letter) { return std::isspace(letter); });
    return text;
  }
  json list = value;
  if (list.is_array()) std::transform(value.begin(), value.end(), list.begin(), plain);
  return list;
}

void flatten(const Entry& entry, const json& value, const std::string& key, const Ranks& ranks, json& flat) {
  if (value.is_object()) {
    const std::string prefix = key.empty() ? "" : key + ".";
    for (const auto& [name, item] : value.items()) flatten(entry[name], item, prefix + lower_case(name), ranks, flat);
    if (const auto array = entry["file"] ? array_in(entry) : nullptr)
      flat[prefix + "file"] = fmt::format("numbers with the checksum {:x}", checksum_of(*array, ranks));
  } else if (value.is_array() && !value.empty() && value.front().is_object()) {
    const std::vector<Entry> items = entry.list();
    for (std::size_t i = 0; i < items.size(); ++i)
      flatten(items[i], value[i], fmt::format("{}[{}]", key, i), ranks, flat);
  } else if (!value.is_array() || !value.empty()) {
    flat[key] = plain(value);
  }
}

std::string in_words(const json& physics, const std::string& key) {
  constexpr std::size_t longest = 60;
  if (!physics.contains(key)) return "not given";
  const std::string text = physics[key].dump(-1, ' ', true);
  return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

}  // namespace

std::string describe_physics(const Input& input, const Problem& problem, const Ranks& ranks) {
  json flat = json::object();
  const json document = json::parse(input.as_json());
  for (const auto& [name, item] : document.items())
    if (const std::string key = lower_case(name); key != "run" && key != "output")
      flatten(input[name], item, key, ranks, flat);
  flat.erase("time.steps"), flat.erase("time.end");
  flat["solver"] = problem.solver, flat["precision"] = name_of(problem.precision);
  if (!problem.end) flat["time.dt"] = problem.dt;
  return flat.dump();
}

std::string changes_in_physics(const std::string& before, const std::string& now) {
  constexpr std::size_t most_listed = 5;
  const std::array both{json::accept(before) ? json::parse(before) : json::object(), json::parse(now)};
  std::set<std::string> keys;
  for (const json& physics : both)
    for (const auto& entry : physics.items())
      if (both[0].value(entry.key(), json()) != both[1].value(entry.key(), json())) keys.insert(entry.key());
  if (keys.size() > 1) keys.erase("time.dt");  // it may only follow from the others

  std::vector<std::string> changes;
  for (const std::string& key : keys)
    if (changes.size() < most_listed)
      changes.push_back(fmt::format("{} was {}, and is {}{}", key, in_words(both[0], key), in_words(both[1], key),
                                    key == "time.dt" ? " (unless it is given, it follows time.end)" : ""));
  return fmt::format("{}", fmt::join(changes, "; "));
}

}  // namespace seam
