#include "seam/simulation/graphs.hpp"

#include <atomic>
#include <set>

#include "seam/device/watchdog.hpp"
#include "seam/topology/roster.hpp"

namespace seam {
namespace {

constexpr int long_graph_passes = 32, short_graph_passes = 4;
constexpr int most_passes_in_a_step = 1024;
/// With more cells on a device, the host issues a pass faster than the device runs it.
constexpr std::int64_t most_cells = 1 << 25;

/// Graphs on one GPU wait for each other, which ends only if CUDA gives each a hardware queue of its own. That depends
/// on CUDA_DEVICE_MAX_CONNECTIONS, MPS and profilers, so it is tried, with the host ready to set them free.
bool run_side_by_side(Device& device, const std::vector<Queue*>& queues) {
  const Buffer memory = device.allocate_host(queues.size() * sizeof(Flag));
  Flags arrived(queues.size());
  for (std::size_t i = 0; i < queues.size(); ++i) arrived[i] = new (memory.get() + i * sizeof(Flag)) Flag{};
  std::vector<Work> graphs(queues.size());
  for (std::size_t i = 0; i < queues.size(); ++i) {
    Queue& queue = *queues[i];
    graphs[i] = queue.capture([&] { queue.post({arrived[i]}, 1), queue.await(arrived, 1); }, nullptr);
  }
  std::atomic<bool> were_stuck = false;
  const Patrol rescue([&](double seconds) {
    if (seconds < 0.2) return;
    were_stuck = true;
    for (Flag* flag : arrived) std::atomic_ref(*flag).store(2);
  });
  // It is what follows a graph that holds up a hardware queue.
  for (std::size_t i = 0; i < queues.size(); ++i) queues[i]->run(graphs[i]), queues[i]->post({arrived[i]}, 2);
  for (Queue* queue : queues) queue->synchronize();
  return !were_stuck;
}

std::string_view obstacle_on_shared_gpus(const Plan& plan, const std::map<int, Queue*>& queues) {
  std::map<Device*, std::vector<Queue*>> by_gpu;
  std::map<std::string, Device*> gpus;
  for (const auto& [number, queue] : queues)
    if (Device& device = *plan.devices[number]; device.info().is_gpu())
      by_gpu[gpus.try_emplace(device.info().uuid, &device).first->second].push_back(queue);
  const auto is_direct = [](const Link& link) { return link.transport == TransportKind::direct; };
  const bool is_one_queue_each =
      !plan.overlap && plan.split.parts() == std::ssize(plan.devices) && std::ranges::all_of(plan.links, is_direct);
  for (const auto& [device, sharing] : by_gpu) {
    if (sharing.size() < 2) continue;
    if (!is_one_queue_each) return "devices that share a GPU need a part each, direct links and no overlap";
    if (!run_side_by_side(*device, sharing)) return "CUDA does not run the devices that share a GPU side by side";
  }
  return "";
}

std::string_view obstacle(const Plan& plan, const Fabric& fabric, const ReductionBoard& board,
                          const std::map<int, Queue*>& queues) {
  const auto uses = [&](TransportKind kind) { return std::ranges::count(plan.links, kind, &Link::transport) > 0; };
  if (passes_in_a_step(plan.problem.step, plan.fuse) > most_passes_in_a_step)
    return "a step has too many passes, or loops until a condition holds";
  if (has_hand_written(plan.problem.step)) return "the host calls a hand-written stage at every step";
  if (plan.problem.changing_wall() != nullptr) return "the host evaluates the walls at every step";
  bool reduces = false;
  for_each_chain(plan.problem.step, 1, [&](const Chain& chain, std::int64_t /*times*/) { reduces |= chain.reduces(); });
  if (uses(TransportKind::mpi) || (reduces && board.needs_host())) return "MPI is called by the host";
  if (uses(TransportKind::nccl) && std::ssize(plan.devices) > fabric.ranks().count())
    return "NCCL can deadlock in graphs if a process has several GPUs";
  return obstacle_on_shared_gpus(plan, queues);
}

/// Processes that share a GPU take turns on it, and a graph would spend its turn waiting.
bool would_gain(const Plan& plan) {
  std::set<std::pair<std::string, int>> users;
  for (const auto& device : plan.devices) users.emplace(device->info().uuid, device->info().rank);
  return count_gpus(plan.devices) == std::ssize(users) &&
         plan.problem.grid.cells.product() <= most_cells * std::ssize(plan.devices);
}

}  // namespace

std::array<std::int64_t, 2> graph_steps(const Plan& plan) {
  const int passes = std::max(1, static_cast<int>(passes_in_a_step(plan.problem.step, plan.fuse)));
  return {ceil_div(long_graph_passes, 2 * passes) * sample_steps(plan),
          ceil_div(short_graph_passes, 2 * passes) * sample_steps(plan)};
}

std::int64_t sample_steps(const Plan& plan) {
  return 2 * (repeatable_chain(plan.problem.step) != nullptr ? plan.fuse : 1);
}

bool decide_on_graphs(Plan& plan, const Fabric& fabric, const ReductionBoard& board,
                      const std::map<int, Queue*>& queues) {
  if (!plan.wants_graphs.value_or(would_gain(plan))) return false;
  const std::vector<std::string> obstacles = fabric.ranks().gather_text(obstacle(plan, fabric, board, queues));
  const std::string found = std::ranges::max(obstacles);
  if (plan.wants_graphs && !found.empty()) plan.notes.push_back("graphs are off: " + found);
  return found.empty();
}

}  // namespace seam
