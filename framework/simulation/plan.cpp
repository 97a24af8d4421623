#include "seam/simulation/plan.hpp"

#include <fmt/ranges.h>

#include <numeric>
#include <set>

#include "seam/device/host.hpp"
#include "seam/device/watchdog.hpp"
#include "seam/kernels/stages.hpp"
#include "seam/simulation/schedule.hpp"
#include "seam/simulation/words.hpp"
#include "seam/topology/roster.hpp"

namespace seam {
namespace {

/// Up to this many cells on a GPU, the tiled kernel is faster than the fused one.
constexpr std::int64_t most_tiled_cells = 2'000'000;

Executor choose_executor(const Plan& plan, const Options& options) {
  const Grid& grid = plan.problem.grid;
  const int gpus = count_gpus(plan.devices);
  const bool is_small = grid.dims == 2 && grid.cells.product() <= most_tiled_cells * gpus;
  const Executor best = gpus == 0 ? Executor::kokkos : is_small ? Executor::tiled : Executor::fused;
  const Executor executor = options.executor.value_or(best);
  if ((executor == Executor::kokkos) != (gpus == 0))
    options.executor.origin.refuse("kokkos runs on the CPU, and the others run on GPUs; change it or run.devices");
  if (executor == Executor::tiled && grid.dims != 2) options.executor.origin.refuse("tiled is for 2D grids; use fused");
  return executor;
}

void list_chains(Plan& plan) {
  const Problem& problem = plan.problem;
  plan.written.resize(problem.fields.size()), plan.doubled.resize(problem.fields.size());
  for_each_chain(problem.step, 1, [&](const Chain& chain, std::int64_t /*times*/) {
    for (const Use& use : chain.uses)
      if (use.role == Role::write) plan.written[problem.field_named(use.id.name)] = true;
  });
  problem.for_each_chain([&](const Chain& chain, std::int64_t times) {
    auto known =
        std::find_if(plan.chains.begin(), plan.chains.end(), [&](auto& other) { return other.chain == &chain; });
    ChainPlan& entry = known != plan.chains.end() ? *known : plan.chains.emplace_back();
    entry.chain = &chain;
    entry.most_repeats = std::max(entry.most_repeats, times);
    entry.fields.resize(count_fields(chain.uses));
    for (const Use& use : chain.uses) {
      if (use.is_of_field()) entry.fields[use.slot] = problem.field_named(use.id.name);
      const auto reads_it = [&](const Use& other) { return other.role == Role::read && other.slot == use.slot; };
      if (use.role == Role::write && std::ranges::any_of(chain.uses, reads_it))
        plan.doubled[entry.fields[use.slot]] = true;
    }
  });
}

/// Returns the fewest blocks that a multiprocessor of any of the GPUs holds.
int load_everywhere(const FusedKernel& kernel, const Devices& devices) {
  int blocks = std::numeric_limits<int>::max();
  std::set<int> loaded;
  for (const auto& device : devices) {
    if (device->info().is_remote || !loaded.insert(device->info().cuda_ordinal).second) continue;
    device->make_current();
    blocks = std::min(blocks, kernel.load());
  }
  return Ranks::holding(devices).least(blocks);
}

void load_fused_kernels(Plan& plan, const Options& options) {
  std::size_t shared_bytes = options.shared_bytes.value_or(std::numeric_limits<std::size_t>::max());
  for (const auto& device : plan.devices) shared_bytes = std::min(shared_bytes, device->info().shared_bytes);
  for (ChainPlan& entry : plan.chains) {
    std::string_view why_not = "they need more registers than a thread has";
    const auto load = [&](const FusedKernel& kernel) {
      if (kernel.shared_bytes > shared_bytes)
        why_not = "they need more shared memory than a block may have";
      else if (const int blocks = load_everywhere(kernel, plan.devices); blocks > 0)
        entry.kernels.push_back({&kernel, blocks});
    };
    if (plan.executor == Executor::tiled) std::for_each(entry.chain->tiled.begin(), entry.chain->tiled.end(), load);
    if (entry.kernels.empty()) std::for_each(entry.chain->fused.begin(), entry.chain->fused.end(), load);
    std::ranges::stable_sort(entry.kernels, {},
                             [](const LoadedKernel& loaded) { return loaded.kernel->cost / loaded.kernel->repeats; });
    if (entry.kernels.empty() && !entry.chain->is_plain)
      plan.notes.push_back(
          fmt::format("the stages that use {} run unfused: {}", entry.chain->uses.front().id.name, why_not));
  }
}

/// Cut to the layers, for fields that are confined to them.
std::vector<Message> messages_of(const Plan& plan) {
  std::vector<Message> messages;
  for (const Message& whole : plan_halo(plan.split, plan.ghosts, plan.problem.staggered()))
    for (const Box& piece : plan.problem.pieces_of(whole.field, whole.box)) messages.emplace_back(whole).box = piece;
  return messages;
}

void emulate_links(Plan& plan, const Options& options) {
  std::vector<double> held(plan.devices.size());
  for (Link& link : plan.links) {
    link.emulated = options.link->speed, link.holds_own = options.transport.has_value();
    if (const double bytes = link.emulated_bytes(plan.problem.precision, {}); bytes > 0)
      held[link.from] += link.emulated->seconds(bytes), plan.emulated_link = options.link->name;
    else
      link.emulated.reset();
  }
  if (plan.emulated_link.empty())
    plan.notes.emplace_back(
        "no link is emulated, as no ghosts pass between two parts; with --transport named, those "
        "that cross a periodic wall do too");
  if (const double longest = std::ranges::max(held); 2 * longest > options.timeout.value_or(default_timeout))
    options.link.origin.refuse(fmt::format(
        "would hold one exchange back for {:.3g} s, which looks like a hang; use a faster link or a longer --timeout",
        longest));
}

}  // namespace

std::vector<int> Plan::parts_on(int device) const {
  const auto count = static_cast<int>(devices.size());
  const int first = first_part_on(device, split.parts(), count);
  std::vector<int> parts(first_part_on(device + 1, split.parts(), count) - first);
  std::iota(parts.begin(), parts.end(), first);
  return parts;
}

bool Plan::shares_a_device() const {
  std::set<std::string> labels;
  int threads = 0;
  for (const auto& device : devices) {
    labels.insert(device->info().label);
    if (device->info().uuid.empty() && !device->info().is_remote) ++threads;
  }
  return std::ssize(labels) < split.parts() || threads > host_threads();
}

std::string Plan::transports_used() const {
  std::map<TransportKind, int> counts;
  for (const Link& link : links) ++counts[link.transport];
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [kind, count] : counts) words.push_back(fmt::format("{} {}", count, name_of(kind)));
  return fmt::format("{}", fmt::join(words, ", "));
}

std::size_t Plan::array_bytes(int part, int field) const {
  const int region = problem.fields[field].region;
  const Layout own = region == everywhere ? layout(part) : fold(part, region).layout;
  return std::max<std::int64_t>(1, own.box.volume()) * size_of(problem.precision);
}

Index Plan::ghost_width() const {
  Index width;
  for (const Reach& reach : ghosts) width = max(width, reach.widest());
  return width;
}

Plan make_plan(Problem problem, const Options& options, Devices devices) {
  Plan plan;
  plan.problem = std::move(problem);
  plan.devices = std::move(devices);
  if (options.parts) plan.devices = keep_first(plan.devices, *options.parts);
  if (const std::string obstacle = plan.problem.obstacle_on(count_gpus(plan.devices) > 0);
      !obstacle.empty() && !options.is_supposed)
    throw InputError(obstacle + "; use other devices");
  plan.executor = choose_executor(plan, options);
  if (const auto obstacle = obstacle_to(options.transport.value_or(TransportKind::direct), plan.devices);
      !obstacle.empty() && !options.is_supposed)
    options.transport.origin.refuse(fmt::format("{}; use copy or staged", obstacle));
  plan.cache_bytes = options.shared_bytes.value_or(plan.cache_bytes);
  list_chains(plan);
  if (plan.executor == Executor::fused || plan.executor == Executor::tiled) load_fused_kernels(plan, options);
  choose_schedule(plan, options);

  const int parts = plan.split.parts();
  plan.devices = keep_first(plan.devices, parts);
  plan.links = group_into_links(messages_of(plan), parts, static_cast<int>(plan.devices.size()),
                                options.transport.value_or(TransportKind::direct));
  plan.transport.named = options.transport;
  plan.wants_graphs = options.graphs;
  plan.timing = options.timing;
  plan.overlap = plan.overlap && !plan.links.empty();
  plan.transport.overlaps = plan.overlap;
  if (options.link) emulate_links(plan, options);
  return plan;
}

}  // namespace seam
