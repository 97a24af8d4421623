#include "seam/simulation/worker.hpp"

#include <fmt/format.h>

#include "seam/device/host.hpp"
#include "seam/device/range.hpp"
#include "seam/simulation/wavefront.hpp"

namespace seam {

Worker::Worker(const Plan& plan, int device, Exchange& exchange, ReductionBoard& board, Fabric& fabric)
    : plan_(plan),
      number_(device),
      device_(*plan.devices[device]),
      kernels_(device_.kernels()),
      exchange_(exchange),
      board_(board),
      fabric_(fabric),
      booked_(device_, static_cast<int>(plan.parts_on(device).size()), plan.timing),
      unbooked_(device_, static_cast<int>(plan.parts_on(device).size())),
      queue_(add_queue(Priority::high)),
      conveyor_(plan, device, queue_),
      scalars_(plan.problem, device_, queue_),
      digest_(device_.allocate(sizeof(Digest))),
      lateness_(device_.allocate(sizeof(Lateness))) {
  const std::vector<int> parts = plan.parts_on(device);
  // CUDA has eight hardware queues, and a transfer that shared one with an interior would wait behind it.
  const std::size_t most_queues = plan.overlap ? 4 : parts.size();
  for (std::size_t lane = 0; lane < parts.size(); ++lane) {
    Queue& own = parts.size() == 1 && !plan.overlap ? queue_
                 : lane < most_queues               ? add_queue(Priority::normal)
                                                    : lanes_[lane % most_queues].queue;
    lanes_.push_back({Part(plan, parts[lane], scalars_, queue_), own, {}});
  }
  for (const ChainPlan& entry : plan.chains) {
    device_.make_current();
    if (!entry.kernels.empty()) continue;
    for (const StageKernel& kernel : device_.info().is_gpu() ? entry.chain->plain : entry.chain->kokkos) kernel.load();
  }
}

Worker::~Worker() {
  for (Lane& lane : lanes_) lane.part.stream_state().reset();
  queues_.clear();  // after a failure they may still hold work, which refers to the other members
}

void Worker::load() {
  const Problem& problem = plan_.problem;
  for (Lane& lane : lanes_) {
    for (int f = 0; f < std::ssize(problem.fields); ++f) {
      if (has_loaded_ && problem.is_constant(f)) continue;
      const FieldSetting& field = problem.fields[f];
      lane.part.poison(queue_, f);
      for (const Box& box : lane.part.owned(f))
        conveyor_.upload(lane.part.array(f, box.low), box, [&](const Array& chunk) {
          field.initial.fill(std::array{Formula::Target{chunk, {problem.grid, field.staggered}}});
        });
    }
    lane.part.walls().prepare(queue_, 0, 1);
  }
  has_loaded_ = true;
  scalars_.clear();
  queue_.synchronize();
  fabric_.meet(number_);  // none waits on a link for a worker whose start is about to be refused
}

void Worker::start() {
  exchange_all_ghosts();
  run_unbooked([&] { run(plan_.problem.start, 1, {}); });
}

void Worker::exchange_all_ghosts() {
  const std::vector<bool> all_fields(plan_.problem.fields.size(), true);
  run_unbooked([&] {
    const Round round = round_of(all_fields);
    exchange_.start(round), exchange_.finish(round);
  });
}

void Worker::get_ready() {
  timeline_ = &unbooked_;
  exchange_.gauge(round_of(plan_.written));
  timeline_ = &booked_;
  if (plan_.has_graphs) prepare_graphs();
}

void Worker::refresh(std::int64_t step) {
  run_unbooked([&] { run(plan_.problem.output, 1, {step}); });
}

void Worker::run_unbooked(const std::function<void()>& issue) {
  timeline_ = &unbooked_;
  unbooked_.start(queue_);
  issue();
  join_interiors();
  unbooked_.stop(queue_);
  timeline_ = &booked_;
  if (const Pause pause = std::exchange(pause_, {}); pause.is_due) throw std::runtime_error(pause.failure);
}

Worker::Window Worker::advance(std::int64_t first_step, std::int64_t steps, const Pause& pause,
                               const std::function<void(std::int64_t)>& progress) {
  const OnCpus near(device_.info().near_cpus);
  fabric_.meet(number_);
  pause_ = pause;
  const double begin = booked_.start(queue_);
  const std::int64_t done = plan_.has_graphs ? run_graphs(first_step, steps, progress) : 0;
  run_steps(steps - done, {first_step + done, 1}, progress);
  join_interiors();
  const LoopState loop = pause_.is_due       ? LoopState{0, std::exchange(pause_.bookmark.back().iterations, 0)}
                         : plan_.problem.end ? end_batch(plan_.problem.step, steps)
                                             : LoopState{0, steps};
  return {begin, booked_.stop(queue_), loop, std::exchange(pause_, {})};
}

void Worker::run(const Sequence& body, std::int64_t times, Moment moment,
                 const std::function<void(std::int64_t)>& progress, const std::optional<Condition>& until) {
  const bool is_repeatable = repeatable_chain(body) != nullptr;
  for (auto [done, next] = pause_.take_place(); done < times; next = 0) {
    const int repeats = is_repeatable ? static_cast<int>(std::min<std::int64_t>(plan_.fuse, times - done)) : 1;
    for (; next < std::ssize(body); ++next) {
      run_action(body[next], repeats, moment);
      if (pause_.is_due) return pause_.bookmark.push_back({done, next});
    }
    if (until) run_on_scalars([&] { scalars_.check(*until); });
    done += repeats;
    moment.step = moment.step_of(repeats);
    if (progress) progress(moment.step);
  }
}

void Worker::run_action(const Action& action, int repeats, Moment moment) {
  if (action.chain)
    run_pass(*action.chain, repeats, moment);
  else if (action.update)
    run_on_scalars([&] { scalars_.run(*action.update); });
  else if (action.condition)
    run_until(action, moment.held());
  else
    run(action.body, action.count, moment.held());
}

Timeline::Mark Worker::run_on_scalars(const std::function<void()>& issue) {
  const Range range("reduce");
  join_interiors();
  const Timeline::Mark computed = timeline_->begin_lap(queue_);
  issue();
  return timeline_->lap(queue_, computed, {Cause::reduce});
}

void Worker::run_pass(const Chain& chain, int repeats, Moment moment) {
  const Range range("pass");
  const Pass& pass = pass_for(chain, repeats);
  const bool shares_queue = &lanes_.front().queue == &queue_;
  const Timeline::Mark ghosts_ready = shares_queue ? nullptr : timeline_->mark(queue_);
  for (int lane = 0; lane < std::ssize(lanes_); ++lane) {
    if (!shares_queue) lanes_[lane].queue.wait(*ghosts_ready);
    lanes_[lane].part.walls().prepare(lanes_[lane].queue, moment.step, moment.steps_per_repeat == 1 ? repeats : 1);
    const Timeline::Mark sendable = run_sweeps(lane, pass, moment);
    if (!shares_queue) queue_.wait(*timeline_->mark(lanes_[lane].queue, sendable));
  }
  const Round round = round_of(pass.written);
  const Timeline::Mark packed = exchange_.pack(round);
  if (plan_.overlap) run_interiors(timeline_->mark(queue_, packed));
  exchange_.send(round);
  Timeline::Mark last = exchange_.finish(round);
  if (chain.reduces())
    last =
        run_on_scalars([&] { board_.settle(number_, queue_, scalars_.settlement(chain), exchange_.rounds(number_)); });
  timeline_->end_pass(queue_, last);
}

Timeline::Mark Worker::run_sweeps(int lane, const Pass& pass, Moment moment) {
  auto& [part, queue, inside] = lanes_[lane];
  Timeline::Mark mark = timeline_->begin_lap(queue);
  std::span<const Sweep> sweeps = pass.sweeps;
  const std::size_t together = sweeps.size() - (plan_.overlap ? 1 : 0);
  if (Wavefront::suits(plan_, *pass.chain->chain) && together > 0) {
    queue.run(part.launch_together(*pass.chain, sweeps.first(together), moment));
    mark = timeline_->lap(queue, mark, {Cause::compute, lane});
    sweeps = sweeps.subspan(together);
  }
  for (const Sweep& sweep : sweeps) {
    const bool is_shell = plan_.overlap && &sweep == &pass.sweeps.back();
    const Range range(is_shell ? "shell" : "sweep");
    if (sweep.fused.kernel == nullptr) {
      part.fill_walls(queue, *pass.chain, sweep, moment);
      mark = timeline_->lap(queue, mark, {Cause::halo, lane});
    }
    const Index tile = sweep.fused.kernel != nullptr ? sweep.fused.kernel->tile.useful : Index{1, 1, 1};
    const Box inner = is_shell
                          ? interior(plan_.split, part.index(), plan_.problem.staggered(), plan_.ghost_width(), tile) &
                                part.target(sweep.margin)
                          : Box{};
    for (const Box& box : difference(part.target(sweep.margin), inner))
      queue.run(part.launch(*pass.chain, sweep, moment, box));
    inside = inner.empty() ? nullptr : part.launch(*pass.chain, sweep, moment, inner);
    part.turn(*pass.chain, sweep);
    mark = timeline_->lap(queue, mark, {Cause::compute, lane});
  }
  return mark;
}

void Worker::run_interiors(Timeline::Mark packed) {
  const Range range("interior");
  for (int lane = 0; lane < std::ssize(lanes_); ++lane) {
    auto& [part, queue, inside] = lanes_[lane];
    if (!inside) continue;
    queue.wait(*packed);
    const Timeline::Mark begin = timeline_->begin_lap(queue);
    queue.run(std::move(inside));
    timeline_->lap(queue, begin, {Cause::compute, lane});
  }
}

void Worker::join_interiors() {
  if (!plan_.overlap) return;
  for (const Lane& lane : lanes_) queue_.wait(*timeline_->mark(lane.queue));
}

Round Worker::round_of(const std::vector<bool>& fields) {
  const auto array_of = [this](int part, int field, Index point) {
    return lanes_[part - lanes_.front().part.index()].part.array(field, point);
  };
  return {number_, queue_, *timeline_, fields, array_of};
}

std::vector<std::string> Worker::track_names(const Plan& plan, int device) {
  const std::vector<int> parts = plan.parts_on(device);
  if (parts.size() == 1 && !plan.overlap) return {fmt::format("part {}", parts.front())};
  std::vector<std::string> names{"exchange"};
  for (const int part : parts) names.push_back(fmt::format("part {}", part));
  return names;
}

void Worker::place_points() {
  graphs_.clear();  // they hold the old tables
  for (Lane& lane : lanes_) lane.part.place_points(queue_);
}

std::vector<PartPoints*> Worker::points() {
  std::vector<PartPoints*> all;
  for (Lane& lane : lanes_) all.push_back(&lane.part.points());
  return all;
}

const Worker::Pass& Worker::pass_for(const Chain& chain, int repeats) {
  const auto [entry, is_new] = passes_.try_emplace({&chain, repeats});
  Pass& pass = entry->second;
  if (!is_new) return pass;
  pass.chain =
      &*std::find_if(plan_.chains.begin(), plan_.chains.end(), [&](auto& other) { return other.chain == &chain; });
  pass.sweeps = plan_pass(chain, repeats, pass.chain->kernels);
  pass.written.resize(plan_.written.size());
  for (const Sweep& sweep : pass.sweeps)
    for (const int field : sweep.writes) pass.written[pass.chain->fields[field]] = true;
  return pass;
}

Queue& Worker::add_queue(Priority priority) { return *queues_.emplace_back(device_.make_queue(priority)); }

}  // namespace seam
