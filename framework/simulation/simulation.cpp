#include "seam/simulation/simulation.hpp"

#include <fmt/format.h>

#include "seam/device/range.hpp"
#include "seam/simulation/graphs.hpp"
#include "seam/simulation/worker.hpp"

namespace seam {
namespace {

const std::vector<Link>& probed_links(Plan& plan, Fabric& fabric) {
  for (std::string& note : choose_transports(plan.links, fabric, plan.transport)) plan.notes.push_back(std::move(note));
  return plan.links;
}

}  // namespace

Simulation::Simulation(Plan plan)
    : plan_(std::move(plan)),
      fabric_(plan_.devices),
      exchange_(probed_links(plan_, fabric_), plan_.problem.precision, fabric_),
      board_(fabric_) {
  for (int link = 0; link < std::ssize(plan_.links); ++link)
    if (exchange_.is_refused(link))
      throw std::runtime_error("a link that passed its test was then refused; try --transport staged or mpi");
  std::map<int, Queue*> queues;
  for (const int device : fabric_.local()) {
    Worker& worker = *(workers_[device] = std::make_unique<Worker>(plan_, device, exchange_, board_, fabric_));
    queues[device] = &worker.queue();
  }
  start_recorder();
  plan_.has_graphs = decide_on_graphs(plan_, fabric_, board_, queues);
  on_each_device([](Worker& worker, int /*device*/) { worker.load(), worker.start(), worker.get_ready(); });
  exchange_.forget_traffic();
}

Simulation::~Simulation() = default;

void Simulation::start_recorder() {
  std::vector<PartPoints*> points;
  for (const auto& [device, worker] : workers_) std::ranges::copy(worker->points(), std::back_inserter(points));
  recorder_ = std::make_unique<Recorder>(plan_, std::move(points), ranks());
}

void Simulation::restart(PointSettings points) {
  plan_.problem.points = std::move(points);
  for (const auto& [device, worker] : workers_) worker->place_points();  // the sources' gains take one thread at a time
  start_recorder();
  restart();
}

void Simulation::restart() {
  on_each_device([](Worker& worker, int /*device*/) { worker.load(), worker.start(); });
  recorder_->clear(), bookmark_.clear();
  step_ = 0, time_ = steps_left_ = 0, has_ended_ = is_fresh_ = was_written_ = false, owed_ = Owed::nothing;
}

Checkpoint Simulation::checkpoint() {
  catch_up();
  Checkpoint checkpoint{{plan_.problem.grid, "", {}, step_, time_, time_series()}, {}, bookmark_};
  for (const auto& [name, value] : scalars()) checkpoint.scalars.emplace(name, value);
  return checkpoint;
}

void Simulation::restore(const Checkpoint& checkpoint) {
  catch_up();
  on_each_device([&](Worker& worker, int /*device*/) { worker.restore(checkpoint); });
  exchange_.forget_traffic();
  recorder_->series() = *checkpoint.state.series;
  step_ = checkpoint.state.step, time_ = checkpoint.state.time, bookmark_ = checkpoint.bookmark;
  steps_left_ = 0, is_fresh_ = false, has_ended_ = time_ >= plan_.problem.end_time && !is_within_step();
}

void Simulation::advance(std::int64_t steps, const std::function<void(std::int64_t)>& progress,
                         std::int64_t iterations) {
  catch_up();
  const bool has_points = !plan_.problem.points.empty();
  for (const std::int64_t end = step_ + steps; step_ < end && !has_ended_;) {
    const std::int64_t first = step_;
    const std::int64_t stretch = std::min(end - first, next_stretch());
    if (has_points) stall(Cause::output, [&] { recorder_->prepare(first, stretch); });
    // What receivers have taken of a step in progress is only on the devices.
    advance_devices(stretch, progress, has_points ? Pause::never : iterations);
    if (is_within_step()) return;
    if (has_points) stall(Cause::output, [&] { recorder_->collect(first, step_ - first); });
  }
}

std::int64_t Simulation::next_stretch() const {
  const Problem& problem = plan_.problem;
  const std::int64_t longest =
      problem.points.empty() ? std::numeric_limits<std::int64_t>::max() : recorder_->longest_stretch();
  if (!problem.end) return longest;
  if (!can_be_idled(problem.step)) return 1;
  // Steps past the end do nothing, but take time, and the time step may yet grow.
  const double likely = std::min(steps_left_ + 1, 4.0 * static_cast<double>(step_));
  return std::min(longest, static_cast<std::int64_t>(std::clamp(likely, 8.0, 4096.0)));
}

// The stepping lasts from the first device's start to the last one's end. Only within a rank do they share a clock.
void Simulation::advance_devices(std::int64_t steps, const std::function<void(std::int64_t)>& progress,
                                 std::int64_t iterations) {
  std::vector<Worker::Window> windows(plan_.devices.size(), {HUGE_VAL, -HUGE_VAL});
  on_each_device([&](Worker& worker, int device) {
    windows[device] =
        worker.advance(step_, steps, {iterations, bookmark_}, device == fabric_.local().front() ? progress : nullptr);
  });
  const double begin = std::ranges::min(windows, {}, &Worker::Window::begin).begin;
  const double seconds = ranks().greatest(std::ranges::max(windows, {}, &Worker::Window::end).end - begin);
  for (const auto& [device, worker] : workers_) {
    worker->timeline().add_idle_time(Cause::imbalance, seconds - (windows[device].end - begin));
    worker->timeline().add_idle_time(Cause::host, windows[device].begin - begin);
  }
  const LoopState& loop = windows[fabric_.local().front()].loop;
  const Pause& pause = windows[fabric_.local().front()].pause;
  wall_seconds_ += seconds, step_ += loop.done, has_ended_ = loop.stop != 0, is_fresh_ = false;
  time_ = static_cast<double>(step_) * plan_.problem.dt;
  bookmark_ = pause.failure.empty() ? pause.bookmark : Bookmark{};
  if (!pause.failure.empty()) throw StepFailure(step_ + 1, pause.failure);
  if (!plan_.problem.end) return;
  const auto clock = scalars();
  time_ = clock.at(Time::id.name), steps_left_ = loop.value / clock.at(TimeStep::id.name);
  if (!std::isfinite(time_))
    throw StepFailure(step_, fmt::format("in step {}, no time step is stable: the run blew up", step_));
}

void Simulation::catch_up() {
  const Owed owed = std::exchange(owed_, Owed::nothing);
  if (owed == Owed::nothing) return;
  on_each_device(
      [&](Worker& worker, int /*device*/) { owed == Owed::start ? worker.start() : worker.exchange_all_ghosts(); });
}

void Simulation::refresh() {
  catch_up();
  if (is_within_step() || std::exchange(is_fresh_, true) || plan_.problem.output.empty()) return;
  on_each_device([&](Worker& worker, int /*device*/) { worker.refresh(step_); });
}

std::map<std::string_view, double> Simulation::scalars() {
  const std::vector<double> values = workers_.begin()->second->scalars();
  std::map<std::string_view, double> named;
  for (std::size_t i = 0; i < values.size(); ++i) named[plan_.problem.scalars[i]] = values[i];
  return named;
}

std::vector<std::pair<std::string, double>> Simulation::shown_scalars() {
  refresh();
  const auto all = scalars();
  std::vector<std::pair<std::string, double>> shown;
  for (const std::string_view name : plan_.problem.shown_scalars) shown.emplace_back(name, all.at(name));
  return shown;
}

void Simulation::sample_scalars() {
  auto& columns = recorder_->series().scalars;
  for (const auto& [name, value] : shown_scalars()) columns[name].push_back(value);
  columns["step"].push_back(static_cast<double>(step_)), columns["time"].push_back(time_);
}

void Simulation::stall(Cause cause, const std::function<void()>& task) {
  const Range range(cause == Cause::output ? "output" : "host");
  const double begin = host_seconds();
  task();
  const double seconds = ranks().greatest(host_seconds() - begin);
  wall_seconds_ += seconds;
  for (const auto& [device, worker] : workers_) worker->timeline().add_idle_time(cause, seconds);
}

std::vector<Ledger> Simulation::ledgers() const {
  std::vector<Ledger> all(plan_.split.parts());
  for (const auto& [device, worker] : workers_)
    std::ranges::copy(worker->timeline().ledgers(), all.begin() + plan_.parts_on(device).front());
  return exchange_.joined(all);
}

void Simulation::forget_times() {
  wall_seconds_ = 0;
  exchange_.forget_traffic();
  for (const auto& [device, worker] : workers_) worker->timeline().forget();
}

double Simulation::shared_out_seconds() const {
  double most = 0;
  for (const auto& [device, worker] : workers_) most = std::max(most, worker->timeline().shared_out_seconds());
  return ranks().greatest(most);
}

Trace Simulation::trace() const {
  Trace trace;
  for (const auto& [device, worker] : workers_)
    for (const TraceSpan& span : worker->timeline().trace()) trace.spans.emplace_back(span).device = device;
  trace.spans = ranks().gather(trace.spans);
  for (int device = 0; device < std::ssize(plan_.devices); ++device)
    trace.devices.push_back({plan_.devices[device]->info().label, Worker::track_names(plan_, device)});
  return trace;
}

std::int64_t Simulation::steps_in_graphs() const { return workers_.begin()->second->steps_in_graphs(); }

void Simulation::on_each_device(const std::function<void(Worker&, int)>& task) {
  fabric_.on_each_device([&](int device) { task(*workers_.at(device), device); });
}

}  // namespace seam
