#include "seam/apps/keeper.hpp"

#include "seam/apps/claim.hpp"
#include "seam/simulation/physics.hpp"

namespace seam {

Keeper::Keeper(Job& job)
    : job_(job),
      physics_(describe_physics(job.input, job.plan.problem, job.request.ranks)),
      has_folder_(job.output.has_snapshots() || job.output.asks_for_checkpoints || job.request.resume) {
  const Ranks& ranks = job.request.ranks;
  Holdings holdings;
  if (ranks.is_first() && has_folder_) holdings = claim_folder(job, physics_, job.plan.notes);
  if (ranks.is_first() && !has_folder_ && job.output.checkpoint_seconds > 0) check_spare_folder(job);
  has_checkpoint_ = ranks.greatest(holdings.checkpoint ? 1 : 0) > 0;
  results_.emplace(std::move(holdings), ranks);
}

void Keeper::rewind(Simulation& simulation) {
  if (!has_checkpoint_) return simulation.restart();
  const Holdings& holdings = finish();
  forget_copies();
  Checkpoint checkpoint = simulation.checkpoint();
  for (const Key& key : checkpointed())
    std::ranges::copy(room_for(simulation, key), std::back_inserter(checkpoint.state.fields));
  read_checkpoint(checkpoint, holdings.folder.checkpoint(holdings.checkpoint.value_or(Milestone{})),
                  simulation.ranks());
  simulation.restore(checkpoint);
}

void Keeper::take_snapshot(Simulation& simulation) {
  Snapshot snapshot = without_fields(simulation);
  if (copied_.empty()) finish();
  for (const int field : job_.output.fields) add_copy(snapshot, simulation, {field, false});
  results_->add(std::move(snapshot));
}

void Keeper::take_checkpoint(Simulation& simulation) {
  const Ranks& ranks = simulation.ranks();
  if (copied_.empty()) finish();
  if (!std::exchange(has_folder_, true) && ranks.is_first()) results_.emplace(claim_spare_folder(job_), ranks);
  Checkpoint checkpoint = simulation.checkpoint();
  checkpoint.state.input = job_.input.as_toml(), checkpoint.state.physics = physics_;
  for (const Key& key : checkpointed()) add_copy(checkpoint.state, simulation, key);
  results_->add(std::move(checkpoint));
  has_checkpoint_ = true;
}

void Keeper::take_time_series(const Simulation& simulation) {
  if (job_.output.has_time_series) results_->add(without_fields(simulation));
}

const std::vector<HostField>& Keeper::room_for(const Simulation& simulation, Key key) {
  const auto [field, is_by_layer] = key;
  if (!rooms_.contains(key))
    rooms_[key] = is_by_layer ? simulation.room_for_layers(field) : std::vector{simulation.room_for(field)};
  return rooms_[key];
}

void Keeper::add_copy(Snapshot& snapshot, Simulation& simulation, Key key) {
  const bool is_stale = copied_.insert(key).second;
  for (const HostField& room : room_for(simulation, key)) {
    snapshot.fields.push_back(room);
    if (is_stale) simulation.read(snapshot.fields.back());
  }
}

Snapshot Keeper::without_fields(const Simulation& simulation) const {
  Snapshot snapshot{
      job_.plan.problem.grid, job_.input.as_toml(), {}, simulation.step(), simulation.time(), {}, physics_};
  if (job_.output.has_time_series) snapshot.series = simulation.time_series();
  return snapshot;
}

std::vector<Keeper::Key> Keeper::checkpointed() const {
  const Plan& plan = job_.plan;
  std::vector<Key> keys;
  for (int field = 0; field < std::ssize(plan.written); ++field)
    if (plan.written[field]) keys.emplace_back(field, plan.problem.fields[field].region != everywhere);
  return keys;
}

}  // namespace seam
