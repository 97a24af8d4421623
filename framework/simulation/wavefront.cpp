#include "seam/simulation/wavefront.hpp"

namespace seam {
namespace {

/// Tiles start on a whole vector of a row, in either precision.
constexpr int row_grain = 16;

bool is_star(const Footprint& footprint) {
  static constexpr Footprint widest = star(max_radius);
  return std::ranges::equal(footprint.rows, widest.rows,
                            [](unsigned row, unsigned most) { return (row & ~most) == 0; });
}

Index lag_of(const Plan& plan, const Chain& chain) {
  Index lag;
  for (const Use& use : chain.uses) lag = max(lag, max(use.footprint.below, use.footprint.above));
  // A face on a high wall lies beyond the last cell, and so is one farther from the images of the ghosts that it reads.
  for (int axis = 0; axis < 3; ++axis) lag[axis] += has(plan.problem.staggered(), axis) ? 1 : 0;
  return lag.with(0, round_up(lag.x, row_grain));
}

std::int64_t cells_in_cache(const Plan& plan, const ChainPlan& chain) {
  std::size_t arrays = 0;
  for (const int field : chain.fields)
    if (plan.problem.fields[field].region == everywhere) arrays += plan.doubled[field] ? 2 : 1;
  return static_cast<std::int64_t>(plan.cache_bytes /
                                   (std::max<std::size_t>(arrays, 1) * size_of(plan.problem.precision)));
}

}  // namespace

bool Wavefront::suits(const Plan& plan, const Chain& chain) {
  return plan.executor == Executor::kokkos && !chain.is_hand_written;
}

double Wavefront::time_share(const Plan& plan, const ChainPlan& chain, int sweeps, std::int64_t cells) {
  constexpr double in_cache = 0.55;
  if (cells <= cells_in_cache(plan, chain)) return in_cache;
  // A front of more planes leaves the cache room only for thin tiles, which read their rims again and again.
  const int dims = plan.problem.grid.dims;
  const double best = std::max(1.0, (dims == 3 ? 8.0 : 32.0) / std::max(1, lag_of(plan, *chain.chain)[dims - 1]));
  return in_cache + (1 - in_cache) / std::min<double>(sweeps, best * best / sweeps);
}

Wavefront::Wavefront(const Plan& plan, const ChainPlan& chain, const Box& box, const ArrayKernels& kernels)
    : kernels_(kernels),
      box_(box),
      dims_(plan.problem.grid.dims),
      is_staggered_(plan.problem.staggered() != centres),
      lag_(lag_of(plan, *chain.chain)),
      cached_cells_(cells_in_cache(plan, chain)) {}

void Wavefront::add_sweep(const StageKernel& stage, Launch launch) {
  const Box target = launch.frame.box;
  const Box counted = launch.frame.counted;
  levels_.push_back({&stage, std::move(launch), target, counted, {}});
}

void Wavefront::add_ghosts(const WallFill& fill, const Footprint& reads) {
  Ghosts& ghosts = levels_.back().ghosts.emplace_back(Ghosts{fill, fill.box, reads.below, reads.above});
  // A star reads beyond a wall only straight across it, unless the cell itself can lie on that wall.
  if (is_staggered_ || !is_star(reads)) return;
  const Index across = Index{}.with(fill.hiding_axis(), 1);
  ghosts.below = reads.below * across, ghosts.above = reads.above * across;
}

/// Tiles follow each other along the last axis, and the cache must hold the planes from the first sweep to the last.
Index Wavefront::tile_within(Index extent) const {
  if (box_.volume() <= cached_cells_) return extent;
  const int last = dims_ - 1;
  const int thickness = dims_ == 3 ? 4 : 16;
  const std::int64_t planes = thickness + lag_[last] * (std::ssize(levels_) + 1);
  const auto in_plane = static_cast<int>(cached_cells_ / planes);
  const int least_rows = dims_ == 3 ? 8 + 2 * lag_.y : 1;
  // Rows are cut only if they must be, as each piece starts the prefetchers anew.
  const int longest = std::max(row_grain, in_plane / least_rows);
  const int pieces = box_.size().x <= longest ? 1 : ceil_div(extent.x, longest);
  const int length = round_up(ceil_div(extent.x, pieces), row_grain);
  const int rows = std::max(least_rows, in_plane / std::min(length, box_.size().x)) - 2 * lag_.y;
  return Index{length, rows, 1}.with(last, thickness);
}

void Wavefront::operator()(Stream stream) {
  const int behind = static_cast<int>(levels_.size()) - 1;
  const Index extent = box_.size() + lag_ * Index{behind, behind, behind};
  const Index size = tile_within(extent);
  const Index count = ceil_div(extent, size);
  // With the axes reversed, so that the last one runs fastest.
  for_each(Box{{}, {count.z, count.y, count.x}}, [&](Index at) {
    Box tile = Box{{}, size}.shifted(box_.low + Index{at.z, at.y, at.x} * size);
    for (Level& level : levels_) {
      sweep(level, tile & level.target, stream);
      tile = tile.shifted(-lag_);
    }
  });
}

void Wavefront::sweep(Level& level, const Box& box, Stream stream) const {
  if (box.empty()) return;
  for (auto& [fill, all, below, above] : level.ghosts) {
    fill.box = all & box.grown(below, above);
    if (!fill.box.empty()) kernels_.fill_walls(fill, stream);
  }
  level.launch.frame.box = box, level.launch.frame.counted = level.counted & box;
  level.stage->launch(level.launch, stream);
}

}  // namespace seam
