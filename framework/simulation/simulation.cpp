#include "seam/simulation/simulation.hpp"

#include <chrono>

#include "seam/simulation/worker.hpp"

namespace seam {

Simulation::Simulation(Plan plan)
    : plan_(std::move(plan)), exchange_(plan_.links, plan_.devices, plan_.problem.precision, crew_) {
  for (int device = 0; device < std::ssize(plan_.devices); ++device)
    workers_.push_back(std::make_unique<Worker>(plan_, device, exchange_, crew_));
  on_each_device([](Worker& worker, int /*device*/) { worker.start(); });
  exchange_.forget_traffic();
}

Simulation::~Simulation() = default;

void Simulation::advance(std::int64_t steps, const std::function<void(std::int64_t)>& progress) {
  on_each_device([&](Worker& worker, int device) {
    const double seconds = worker.advance(step_, steps, device == 0 ? progress : nullptr);
    if (device == 0) wall_seconds_ += seconds;
  });
  step_ += steps;
}

Digest Simulation::digest() {
  std::vector<Digest> shares(workers_.size());
  on_each_device([&](Worker& worker, int device) { shares[device] = worker.digest(step_); });
  Digest total;
  for (const Digest& share : shares) total += share;
  return total;
}

void Simulation::read(HostField& target) {
  const int field = plan_.problem.field_named(target.name);
  if (field < 0) throw std::invalid_argument("there is no field named " + target.name);
  on_each_device([&](Worker& worker, int /*device*/) { worker.download(field, step_, target.array); });
}

void Simulation::stall_for_output(const std::function<void()>& stall) {
  const auto begin = std::chrono::steady_clock::now();
  stall();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
  wall_seconds_ += seconds;
  for (const auto& worker : workers_)
    for (Ledger& ledger : worker->ledgers()) ledger[Cause::output] += seconds;
}

std::vector<Ledger> Simulation::ledgers() const {
  std::vector<Ledger> all;
  for (const auto& worker : workers_) all.insert(all.end(), worker->ledgers().begin(), worker->ledgers().end());
  return all;
}

void Simulation::on_each_device(const std::function<void(Worker&, int)>& task) {
  crew_.run(static_cast<int>(workers_.size()), [&](int device) { task(*workers_[device], device); });
}

}  // namespace seam
