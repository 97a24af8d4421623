#include "seam/simulation/scalar_store.hpp"

namespace seam {

ScalarStore::ScalarStore(const Problem& problem, Device& device, Queue& queue)
    : problem_(problem),
      device_(device),
      kernels_(device.kernels()),
      queue_(queue),
      memory_(device.allocate(bytes(problem))),
      may_stop_(problem.end.has_value()) {
  device.make_current();
  problem.for_each_action([&](const Action& action) {
    may_stop_ = may_stop_ || action.condition;
    if (action.update && device.info().is_gpu()) action.update->on_gpu.load();
  });
}

void ScalarStore::clear() { clear(bytes(problem_)); }

void ScalarStore::assign(const std::map<std::string, double>& values) {
  clear();
  for (const auto& [name, value] : values) copy_and_wait(device_, queue_, cell(name), &value, sizeof value);
}

void ScalarStore::clear(std::size_t first_bytes) {
  queue_.run([&kernels = kernels_, memory = memory_.get(), first_bytes](Stream stream) {
    kernels.set_bytes(memory, 0, first_bytes, stream);
  });
}

ScalarCell* ScalarStore::cell(std::string_view name) const {
  return cells() + (std::ranges::find(problem_.scalars, name) - problem_.scalars.begin());
}

Settlement ScalarStore::settlement(const Chain& chain) const {
  Settlement task;
  task.turns = header()->turns.data(), task.loop = &header()->loop;
  for (const Use& use : chain.uses) {
    const auto listed = std::span(task.cells).first(task.count);
    if (use.role != Role::reduce || std::ranges::count(listed, cell(use.id.name)) > 0) continue;
    task.cells[task.count] = cell(use.id.name), task.kinds[task.count++] = use.id.kind;
  }
  return task;
}

void ScalarStore::run(const Update& update) {
  std::vector<ScalarCell*> used;
  for (const Use& use : update.uses) used.push_back(cell(use.id.name));
  queue_.run([&kernel = device_.info().is_gpu() ? update.on_gpu : update.on_host, used, stop = stop()](Stream stream) {
    kernel.launch(used, stop, stream);
  });
}

void ScalarStore::check(const Condition& condition) {
  queue_.run([&kernels = kernels_, task = LoopCheck{&header()->loop, cell(condition.scalar), condition.bound}](
                 Stream stream) { kernels.check_loop(task, stream); });
}

LoopState ScalarStore::take_loop_state() {
  LoopState state;
  copy_and_wait(device_, queue_, &state, &header()->loop, sizeof state);
  clear(sizeof state);
  return state;
}

std::vector<double> ScalarStore::values() {
  std::vector<ScalarCell> copies(problem_.scalars.size());
  if (!copies.empty()) copy_and_wait(device_, queue_, copies.data(), cells(), copies.size() * sizeof(ScalarCell));
  std::vector<double> values(copies.size());
  std::ranges::transform(copies, values.begin(), &ScalarCell::value);
  return values;
}

}  // namespace seam
