#include "seam/io/results.hpp"

#include "seam/device/watchdog.hpp"
#include "seam/io/files.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

void send_fields(const Snapshot& snapshot) {
  for (const HostField& field : snapshot.fields) field.stream(field.points, {});
}

}  // namespace

void Results::add(Snapshot snapshot) {
  in_background([this, snapshot = std::move(snapshot)] {
    if (ranks_.is_first()) return write(snapshot);
    send_fields(snapshot);
    if (!snapshot.fields.empty()) snapshot.fields.front().stream(middle_plane(snapshot.fields.front().points), {});
  });
}

void Results::add(Checkpoint checkpoint) {
  in_background([this, checkpoint = std::move(checkpoint)] {
    ranks_.is_first() ? write(checkpoint) : send_fields(checkpoint.state);
  });
}

void Results::in_background(std::function<void()> task) {
  writing_ = std::async(std::launch::async, [this, task = std::move(task), before = std::move(writing_)]() mutable {
    if (before.valid()) before.get();
    fail_together(ranks_, task);
  });
}

void Results::check() {
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) finish();
}

const Holdings& Results::finish() {
  if (writing_.valid()) writing_.get();
  return holdings_;
}

void Results::write(const Snapshot& snapshot) {
  const Folder& folder = holdings_.folder;
  if (!snapshot.fields.empty()) {
    write(folder.snapshot(snapshot.step), [&](const auto& file) { write_hdf5(snapshot, file); });
    SeriesEntry& entry =
        holdings_.snapshots[snapshot.step] = {folder.snapshot(snapshot.step).filename(), snapshot.time, {}};
    for (const HostField& field : snapshot.fields) entry.fields.push_back(field.name);
    write(folder.index(), [&](const auto& file) { write_xdmf(snapshot, holdings_.snapshots, file); });
    write(folder.picture(), [&](const auto& file) { write_picture(snapshot.fields.front(), snapshot.grid, file); });
  }
  if (!snapshot.series) return;
  write(folder.time_series(), [&](const auto& file) { write_time_series(snapshot, file); });
  holdings_.has_time_series = true;
}

void Results::write(const Checkpoint& checkpoint) {
  const Folder& folder = holdings_.folder;
  const Milestone before = holdings_.checkpoint.value_or(Milestone{});
  Milestone newest{checkpoint.state.step};
  if (!checkpoint.bookmark.empty()) newest.pause = 1 + (before.step == newest.step ? before.pause : 0);
  write(folder.checkpoint(newest), [&](const auto& file) { write_checkpoint(checkpoint, file); });
  holdings_.checkpoint = newest;
  for (const Milestone& milestone : folder.checkpoints())
    if (milestone < before) fs::remove(folder.checkpoint(milestone));
}

void Results::write(const fs::path& file, const std::function<void(const fs::path&)>& fill) {
  publish(file, fill);
  if (!std::exchange(holdings_.has_stale_files, false)) return;
  for (const fs::path& stale : holdings_.folder.results())
    if (stale != file) fs::remove(stale);
}

}  // namespace seam
