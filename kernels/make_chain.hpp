// Compiles a run of stages for every executor.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "seam/kernels/chain.hpp"
#include "seam/kernels/host/kokkos_executor.hpp"
#include "seam/kernels/update.hpp"

// The build names the header that defines `GpuExecutors`.
#ifndef SEAM_GPU_EXECUTORS
#error "a file with a solver needs Seam's flags: list it in seam_add_program or seam_add_solvers"
#endif
#include SEAM_GPU_EXECUTORS

namespace seam {

/// Stands for a point on the high walls along `axes`, and gives NaN for each read whose image is out of reach.
template <class Stages>
struct LastFaceProbe {
  Axes axes;

  template <int U, class At>
  SEAM_POINTWISE typename Stages::Real read() const {
    constexpr Footprint footprint = Stages::uses[U].footprint;
    constexpr Axes staggered = Stages::uses[U].id.staggered;
    Index image = At::index();
    for (int axis = 0; axis < 3 && Stages::template is_walled<U>; ++axis)
      if (const Mirror mirror{0, 1, has(staggered, axis)}; has(axes, axis) && mirror.hides(image[axis]))
        image[axis] = mirror.image(image[axis]);
    return footprint.contains(image) ? 1 : std::numeric_limits<typename Stages::Real>::quiet_NaN();
  }
};

/// A staggered field's last point lies on the wall, where other reads are mirrored than in any cell. Adding their
/// images to every footprint would double a Yee scheme's ghosts for nothing, so the functor is tried there instead.
template <int Stage, class Stages>
void check_last_faces(const Stages& stages, const Grid& grid) {
  static ScalarCell anything{1};  // also serves as a profile
  Launch launch{{}, {}, std::vector<void*>(Stages::extra_count, &anything)};
  launch.frame.grid = grid, launch.frame.layout.box.high = {1, 1, 1};
  const Arguments<Stages> arguments(stages, launch);
  const auto is_lost = [&](int field, Axes axes) {
    return std::isnan(evaluate<Stage, 0>(arguments, LastFaceProbe<Stages>{axes}, {}).fields[field]);
  };
  for (const Use& use : Stages::uses) {
    if (use.stage != Stage || use.role != Role::write) continue;
    const Axes walls = use.id.staggered & ~grid.periodic;
    for (Axes axes = walls; axes != 0; axes = (axes - 1) & walls)
      if (is_lost(use.slot, axes) && !is_lost(use.slot, 0))
        throw std::invalid_argument("on a high wall, '" + std::string(use.id.name) +
                                    "' depends on a ghost whose mirror image is outside the stage's footprint: "
                                    "make the footprints that it reads symmetric about the face");
  }
}

template <class Real, int Dims, bool IsFused, class... Functors>
std::shared_ptr<const Chain> make_chain(const Grid& grid, const Functors&... functors) {
  using Run = Stages<Real, Dims, Functors...>;
  const Run stages{{functors...}};
  auto chain = std::make_shared<Chain>();
  chain->uses.assign(Run::uses.begin(), Run::uses.end());
  chain->stage_count = Run::count;
  [&]<int... Stage>(std::integer_sequence<int, Stage...>) {
    if constexpr (staggered_axes(Run::uses) != 0) (check_last_faces<Stage>(stages, grid), ...);
    chain->kokkos = {kokkos_kernel<Stage>(stages)...};
  }
  (std::make_integer_sequence<int, Run::count>{});
  chain->is_plain = !IsFused;
  GpuExecutors::add_plain(*chain, stages);
  if constexpr (IsFused) GpuExecutors::add_fused(*chain, stages);
  return chain;
}

template <class Functor>
std::shared_ptr<const Update> make_update(const Functor& functor) {
  const UpdateTask<Functor> task{functor};
  auto update = std::make_shared<Update>();
  update->uses.assign(Functor::Access::uses.begin(), Functor::Access::uses.end());
  update->on_host.launch = [task](std::span<ScalarCell* const> cells, const std::int64_t* stop, Stream /*stream*/) {
    task.on(cells, stop).run();
  };
  GpuExecutors::add_update(*update, task);
  return update;
}

}  // namespace seam
