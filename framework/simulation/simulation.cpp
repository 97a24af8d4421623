#include "seam/simulation/simulation.hpp"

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
      exchange_(probed_links(plan_, fabric_), plan_.problem.precision, fabric_) {
  for (int link = 0; link < std::ssize(plan_.links); ++link)
    if (exchange_.is_refused(link))
      throw std::runtime_error("a link that passed its test was then refused; try --transport staged or mpi");
  std::map<int, Queue*> queues;
  for (const int device : fabric_.local())
    queues[device] = &(workers_[device] = std::make_unique<Worker>(plan_, device, exchange_, fabric_))->queue();
  plan_.has_graphs = decide_on_graphs(plan_, fabric_, queues);
  on_each_device([](Worker& worker, int /*device*/) { worker.start(); });
  exchange_.forget_traffic();
}

Simulation::~Simulation() = default;

// The stepping lasts from the first device's start to the last one's end. Only within a rank do they share a clock.
void Simulation::advance(std::int64_t steps, const std::function<void(std::int64_t)>& progress) {
  std::vector<Worker::Window> windows(plan_.devices.size(), {HUGE_VAL, -HUGE_VAL});
  on_each_device([&](Worker& worker, int device) {
    windows[device] = worker.advance(step_, steps, device == fabric_.local().front() ? progress : nullptr);
  });
  const double begin = std::ranges::min(windows, {}, &Worker::Window::begin).begin;
  const double seconds = ranks().greatest(std::ranges::max(windows, {}, &Worker::Window::end).end - begin);
  for (const auto& [device, worker] : workers_) {
    worker->timeline().add_idle_time(Cause::imbalance, seconds - (windows[device].end - begin));
    worker->timeline().add_idle_time(Cause::host, windows[device].begin - begin);
  }
  wall_seconds_ += seconds, step_ += steps;
}

Digest Simulation::digest() {
  std::vector<Digest> shares(plan_.devices.size());
  on_each_device([&](Worker& worker, int device) { shares[device] = worker.digest(step_); });
  Digest total;
  for (const Digest& share : shares) total += share;
  return ranks().sum(std::vector{total}).front();
}

HostField Simulation::room_for(int field) const {
  const FieldSetting& setting = plan_.problem.fields.at(field);
  const Box points = plan_.problem.grid.points(setting.staggered);
  std::vector<HostField::Piece> pieces{{0, points}};
  if (ranks().are_several()) {
    pieces.resize(plan_.split.parts());
    for (int part = 0; part < plan_.split.parts(); ++part)
      pieces[part] = {plan_.devices[plan_.device_of(part)]->info().rank, plan_.split.box(part, setting.staggered)};
  }
  return {setting.name, setting.staggered, points, plan_.problem.precision, std::move(pieces), ranks()};
}

void Simulation::read(HostField& target) {
  const int field = plan_.problem.field_named(target.name);
  on_each_device([&](Worker& worker, int /*device*/) {
    for (const HostArray& piece : target.own) worker.download(field, step_, piece.array);
  });
}

void Simulation::stall_for_output(const std::function<void()>& stall) {
  const Range range("output");
  const double begin = host_seconds();
  stall();
  const double seconds = ranks().greatest(host_seconds() - begin);
  wall_seconds_ += seconds;
  for (const auto& [device, worker] : workers_) worker->timeline().add_idle_time(Cause::output, seconds);
}

std::vector<Ledger> Simulation::ledgers() const {
  std::vector<Ledger> all(plan_.split.parts());
  for (const auto& [device, worker] : workers_)
    std::ranges::copy(worker->timeline().ledgers(), all.begin() + plan_.parts_on(device).front());
  all = ranks().sum(all);
  if (plan_.devices.size() == 1) return all;
  // A device that sends while its neighbour is still computing books that as link time, yet has lost none by it.
  const std::vector<double> transfers =
      transfer_seconds(plan_.links, traffic(), static_cast<int>(plan_.devices.size()));
  for (int part = 0; part < plan_.split.parts(); ++part) {
    const double beyond = std::max(0.0, all[part][Cause::link] - transfers[plan_.device_of(part)]);
    all[part][Cause::link] -= beyond, all[part][Cause::imbalance] += beyond;
  }
  return all;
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
