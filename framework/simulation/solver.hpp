// All that a solver includes.
#pragma once

#include "seam/kernels/make_chain.hpp"
#include "seam/simulation/problem.hpp"

namespace seam {

template <class RealType, int Dims>
class Setup : public SetupBase {
 public:
  using Real = RealType;
  static constexpr int dims = Dims;

  explicit Setup(const SetupBase& base) : SetupBase(base) {}

  static bool suits(const SetupBase& base) {
    return base.grid().dims == Dims && size_of(base.precision()) == sizeof(Real);
  }

  /// Stages that run one after the other, and on a GPU as one kernel.
  template <class... Functors>
  Action stages(const Functors&... functors) const {
    return {make_chain<Real, Dims>(grid(), functors...), {}, 1, std::nullopt};
  }
};

/// `Physics{}(setup)` returns the `Sequence` of one step. It is compiled for the `Setups`, or else for all four.
template <class Physics, class... Setups>
Solver make_solver(std::string_view name) {
  if constexpr (sizeof...(Setups) == 0) {
    return make_solver<Physics, Setup<float, 2>, Setup<float, 3>, Setup<double, 2>, Setup<double, 3>>(name);
  } else {
    return {name, [](SetupBase& base) {
              Sequence step;
              if (!((Setups::suits(base) && (step = Physics{}(Setups(base)), true)) || ...))
                base.refuse_precision_and_dims();
              return step;
            }};
  }
}

}  // namespace seam
