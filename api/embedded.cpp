#include "seam/embedded.hpp"

#include <fmt/format.h>

#include "seam/device/guest.hpp"
#include "seam/device/watchdog.hpp"
#include "seam/kernels/host/rows.hpp"
#include "seam/simulation/fit.hpp"
#include "seam/simulation/memory.hpp"
#include "seam/simulation/point_input.hpp"
#include "seam/simulation/simulation.hpp"

namespace seam {
namespace {

/// The position of the item with that name.
template <class Items, class NameOf>
std::size_t find_named(std::string_view name, std::string_view what, const Items& items, NameOf name_of) {
  std::vector<std::string_view> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(std::invoke(name_of, item));
  if (const auto found = std::ranges::find(names, name); found != names.end()) return found - names.begin();
  throw InputError(fmt::format("there is no {} named {}; {}", what, name,
                               names.empty() ? "the solver has none" : suggest(name, names)));
}

}  // namespace

Embedded::Embedded(const Solver& solver, const Input& input, const Ranks& ranks) {
  // Kokkos cannot start twice, so only the program can own it.
  if (!is_kokkos_started()) throw std::logic_error("start Kokkos before a simulation, as with Kokkos::ScopeGuard");
  const auto gpu = keep_current_gpu();
  refuse_unless_alike(input, ranks);
  if (input["output"]) input["output"].origin().refuse("an embedded simulation writes no files; remove it");
  const Options options = read_options(input["run"]);
  const TimeoutScope timeout(options.timeout.value_or(default_timeout));
  const Entry devices = input["run"]["devices"];
  DeviceChoice choice = choose_devices(devices, options, ranks);
  const Problem problem = read_problem(input, {&solver, 1}, {choice.free_bytes(), ranks});
  input.refuse_unknown_keys();
  choice = suited_to(problem, std::move(choice), devices, options, ranks);
  Plan plan = fit_plan(problem, options, choice);
  refuse_if_too_large(plan, memory_use(plan, 0), input["grid"]["cells"].origin());
  ranks.meet();  // none allocates while another is still asking what is free
  why_cpu_ = choice.why_cpu;
  simulation_ = std::make_unique<Simulation>(std::move(plan));
}

Embedded::~Embedded() {
  const auto gpu = keep_current_gpu();
  simulation_.reset();
}

const Problem& Embedded::problem() const { return simulation_->plan().problem; }
std::int64_t Embedded::step() const { return simulation_->step(); }
double Embedded::time() const { return simulation_->time(); }
const TimeSeries& Embedded::time_series() const { return simulation_->time_series(); }
std::vector<Ledger> Embedded::ledgers() const { return simulation_->ledgers(); }

std::vector<std::string> Embedded::notes() const {
  std::vector<std::string> notes = simulation_->plan().notes;
  if (!why_cpu_.empty()) notes.push_back("not a GPU: " + why_cpu_);
  return notes;
}

void Embedded::advance(std::int64_t steps) {
  if (steps < 0 || steps > Problem::max_steps)
    throw InputError(fmt::format("cannot advance by {} steps; give 0 to 1e12", steps));
  const auto gpu = keep_current_gpu();
  simulation_->advance(steps);
}

void Embedded::advance_to_end() { advance(std::max<std::int64_t>(0, problem().steps - step())); }

void Embedded::reset() {
  const auto gpu = keep_current_gpu();
  simulation_->restart();
}

void Embedded::reset(const Input& points) {
  refuse_unless_alike(points, simulation_->ranks());
  points.root().allow_only({"source", "receiver"});
  PointSettings settings = read_points(points, problem());
  points.refuse_unknown_keys();
  check_points(problem(), settings);
  const auto gpu = keep_current_gpu();
  simulation_->restart(std::move(settings));
}

void Embedded::visit(std::string_view field, const FieldVisit& visit) {
  const auto gpu = keep_current_gpu();
  simulation_->visit(static_cast<int>(find_named(field, "field", problem().fields, &FieldSetting::name)), visit);
}

double Embedded::scalar(std::string_view name) {
  const auto gpu = keep_current_gpu();
  return simulation_->shown_scalars()[find_named(name, "scalar", problem().shown_scalars, std::identity{})].second;
}

std::uint64_t Embedded::checksum() {
  const auto gpu = keep_current_gpu();
  return simulation_->digest().checksum;
}

}  // namespace seam
