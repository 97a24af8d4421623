#include "seam/simulation/point_input.hpp"

#include <fmt/ranges.h>

#include <numbers>

#include "seam/device/host.hpp"
#include "seam/input/array_file.hpp"
#include "seam/simulation/words.hpp"

namespace seam {
namespace {

using Wavelet = std::function<double(double time)>;

constexpr int most_receivers = 1'000'000, most_samples = 100'000'000;

Position read_position(const Entry& list, const Grid& grid) {
  const std::vector<Entry> numbers = components(list, grid.dims);
  Position position{};
  for (int axis = 0; axis < grid.dims; ++axis) {
    const double length = grid.cells[axis] * grid.spacing[axis];
    position[axis] = numbers[axis].number();
    if (position[axis] < 0 || position[axis] > length * (1 + 1e-12))
      list.refuse(fmt::format("that is outside the grid, where {} runs from 0 to {:g}", axis_name(axis), length));
  }
  return position;
}

Wavelet ricker(const Entry& source) {
  const double frequency = source["frequency"].positive();
  // By then it has risen from 1e-8 of its peak, so that the start sends out no wave of its own.
  const double delay = source["delay"] ? source["delay"].number() : 1.5 / frequency;
  return [=](double time) {
    const double phase = std::pow(std::numbers::pi * frequency * (time - delay), 2);
    return (1 - 2 * phase) * std::exp(-phase);
  };
}

std::vector<double> read_samples(const Entry& wavelet) {
  std::vector<double> samples;
  if (wavelet.is_list()) {
    for (const Entry& sample : wavelet.list()) samples.push_back(sample.number());
  } else {
    const auto file = ArrayFile::open(wavelet, {});
    const ArrayFile::Counts& shape = file->shape();
    if (std::ranges::count(shape, product_of(shape)) == 0 || product_of(shape) > most_samples)
      wavelet["file"].refuse(
          fmt::format("its shape is ({}); give one list of up to 1e8 samples", fmt::join(shape, ", ")));
    samples = file->read(ArrayFile::Counts(shape.size()), shape);
  }
  if (samples.empty() || !std::ranges::all_of(samples, [](double sample) { return std::isfinite(sample); }))
    wavelet.refuse("give at least one sample, and only finite ones");
  return samples;
}

/// Cubic through the four nearest samples, and 0 before and after them.
Wavelet tabulated(std::vector<double> samples, double interval, double delay) {
  return [=, samples = std::move(samples)](double time) {
    const double place = (time - delay) / interval;
    const double base = std::floor(place);
    double sum = 0;
    for (int i = -1; i <= 2; ++i) {
      if (base + i < 0 || base + i >= static_cast<double>(samples.size())) continue;
      double term = samples[static_cast<std::size_t>(base + i)];
      for (int other = -1; other <= 2; ++other) term *= other == i ? 1 : (place - base - other) / (i - other);
      sum += term;
    }
    return sum;
  };
}

Wavelet read_wavelet(const Entry& source, const Grid& grid) {
  const Entry wavelet = source["wavelet"];
  const bool is_ricker = !wavelet || wavelet.is("ricker");
  const bool is_tabulated = wavelet.is_list() || wavelet.is_table();
  if (source["frequency"] && !is_ricker) source["frequency"].refuse("only a Ricker wavelet takes it; remove it");
  if (source["interval"] && !is_tabulated) source["interval"].refuse("only a tabulated wavelet takes it; remove it");
  if (is_ricker) return ricker(source);
  const double delay = source["delay"] ? source["delay"].number() : 0;
  if (is_tabulated) return tabulated(read_samples(wavelet), source["interval"].positive(), delay);
  return [delay, formula = wavelet.formula("t").sampler(grid)](double time) {
    return time < delay ? 0 : formula({}, time - delay);
  };
}

/// One point, or `count` of them in a line up to `to`.
void add_receivers(const Entry& entry, const Grid& grid, std::vector<Position>& receivers) {
  entry.allow_only({"position", "to", "count"});
  const Position first = read_position(entry["position"], grid);
  const bool is_line = entry["to"] || entry["count"];
  const Position last = is_line ? read_position(entry["to"], grid) : first;
  const std::int64_t count = is_line ? entry["count"].integer(2, most_receivers) : 1;
  if (std::ssize(receivers) + count > most_receivers) entry.origin().refuse("a run has at most a million receivers");
  for (std::int64_t i = 0; i < count; ++i) {
    Position& position = receivers.emplace_back(first);
    for (int axis = 0; axis < grid.dims && is_line; ++axis)
      position[axis] = std::lerp(first[axis], last[axis], static_cast<double>(i) / static_cast<double>(count - 1));
  }
}

}  // namespace

PointSettings read_points(const Input& input, const Problem& problem) {
  PointSettings points = problem.points;
  for (const char* key : {"source", "receiver"})
    if (!points.feeds && input[key])
      input[key].origin().refuse(fmt::format("{} has no point sources or receivers; remove it", problem.solver));
  if (input["source"]) points.sources.clear();
  if (input["receiver"]) points.receivers.clear();
  for (const Entry& entry : input["source"].one_or_more()) {
    std::vector<Feed> feeds = points.feeds(entry);
    entry.allow_only({"position", "wavelet", "frequency", "interval", "delay", "amplitude"});
    const double amplitude = entry["amplitude"] ? entry["amplitude"].number() : 1;
    const auto signal = [amplitude, wavelet = read_wavelet(entry, problem.grid), moment = points.moment,
                         dt = problem.dt](std::int64_t step) {
      return amplitude * wavelet((static_cast<double>(step) + moment) * dt);
    };
    points.sources.push_back({read_position(entry["position"], problem.grid), signal, std::move(feeds)});
  }
  for (const Entry& entry : input["receiver"].one_or_more()) add_receivers(entry, problem.grid, points.receivers);

  constexpr double copies = 3;  // while they are written
  const double bytes =
      copies * sizeof(double) * static_cast<double>(points.traces()) * static_cast<double>(problem.steps);
  if (bytes > static_cast<double>(host_free_bytes()))
    input["receiver"].origin().refuse(
        fmt::format("their traces need {:.3g} GB, and the host has {} free; use fewer receivers or steps", bytes / 1e9,
                    in_bytes(host_free_bytes())));
  return points;
}

void check_points(const Problem& problem, const PointSettings& points) {
  std::vector<std::string_view> fields = points.recorded;
  for (const PointSource& source : points.sources)
    for (const Feed& feed : source.feeds) fields.push_back(feed.field);
  for_each_chain(problem.step, 1, [&](const Chain& chain, std::int64_t /*times*/) {
    for (const Use& use : chain.uses)
      if (use.role == Role::points) std::erase(fields, use.id.name);
  });
  if (!fields.empty())
    throw std::logic_error(
        fmt::format("sources or receivers use {0}, and no stage of the step has seam::Points<{0}>", fields.front()));
}

}  // namespace seam
