// All that a solver includes.
#pragma once

#include "seam/kernels/hand_written.hpp"
#include "seam/kernels/make_chain.hpp"
#include "seam/simulation/setup.hpp"

namespace seam {

/// Takes the next time step from `Rate`, whose inverse is the longest stable one.
template <class Rate>
struct Tick {
  using Access = seam::Access<Read<Rate>, Read<TimeStep>, Read<Time>, Write<TimeStep>, Write<Time>, Write<TimeLeft>>;
  double courant, end, given;

  SEAM_POINTWISE void operator()(auto scalars) const {
    // A jump in the initial state sends out waves that are faster than any cell shows, so the step starts short.
    const double stable = courant / scalars[Rate{}];
    const double before = scalars[TimeStep{}];
    const double dt = std::min(stable, std::isfinite(given) ? given : before > 0 ? 1.25 * before : 0.25 * stable);
    const double left = end - scalars[Time{}];
    const bool is_last = dt * (1 + 1e-9) >= left;
    scalars.set(TimeStep{}, is_last ? left : dt);
    scalars.set(Time{}, is_last ? end : scalars[Time{}] + dt);
    scalars.set(TimeLeft{}, end - scalars[Time{}]);
  }
};

template <class RealType, int Dims>
class Setup : public SetupBase {
 public:
  using Real = RealType;
  static constexpr int dims = Dims;

  explicit Setup(const SetupBase& base) : SetupBase(base) {}

  static bool suits(const SetupBase& base) {
    return base.grid().dims == Dims && base.precision() == precision_of<Real>;
  }

  /// Stages that run one after the other, and on a GPU as one kernel.
  template <class... Functors>
  Action stages(const Functors&... functors) const {
    return {.chain = make_chain<Real, Dims, true>(grid(), functors...)};
  }
  /// Likewise, with a launch for each. It compiles much faster, and suits stages that seldom run or are very long.
  template <class... Functors>
  Action plain_stages(const Functors&... functors) const {
    return {.chain = make_chain<Real, Dims, false>(grid(), functors...)};
  }
  /// A stage that launches its own kernels, in `on_cpu(call)`, `on_gpu(call)` or both.
  template <class Functor>
  Action hand_written(const Functor& functor) const {
    return {.chain = make_hand_written_chain<Real, Dims>(functor, GpuExecutors::check_launch)};
  }

  template <class Functor>
  Action update(const Functor& functor) const {
    return {.update = make_update(functor)};
  }

  /// Reads [time], and returns an update for each step to run once. It sets `TimeStep` to `courant` over the scalar
  /// `Rate`, and ends the run on time. A given time step is the longest, and one above `stable` is refused.
  template <class Rate>
  Action adapting_time_step(double courant, double stable = HUGE_VAL) {
    const TimeLimits limits = adapting_time(stable);
    return update(Tick<Rate>{courant, limits.end, limits.dt});
  }
};

/// None unless the input asks for this setup, and the physics takes it.
template <class Physics, class OneSetup>
std::optional<Sequence> step_in([[maybe_unused]] SetupBase& base) {
  if constexpr (std::is_invocable_v<Physics, OneSetup>)
    if (OneSetup::suits(base)) return Physics{}(OneSetup(base));
  return std::nullopt;
}

/// `Physics{}(setup)` returns the `Sequence` of one step. It is compiled for the `Setups`, or else for all that it
/// takes.
template <class Physics, class... Setups>
Solver make_solver(std::string_view name) {
  if constexpr (sizeof...(Setups) == 0) {
    return make_solver<Physics, Setup<float, 2>, Setup<float, 3>, Setup<double, 2>, Setup<double, 3>>(name);
  } else {
    static_assert((std::is_invocable_v<Physics, Setups> || ...),
                  "the physics needs a member such as: Sequence operator()(Setup<double, 3> setup) const");
    return {name, [](SetupBase& base) {
              std::optional<Sequence> step;
              if (!((step = step_in<Physics, Setups>(base)) || ...)) base.refuse_precision_and_dims();
              return *step;
            }};
  }
}

}  // namespace seam
