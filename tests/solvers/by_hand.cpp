// One stencil, as a hand-written stage and as a pointwise one. The input can give the first a flaw.
#include "seam/simulation/solver.hpp"
#include "solvers/solvers.hpp"

namespace seam::test {
namespace by_hand {

using U = Field<"u">;
using Gain = Scalar<"gain">;
using Peak = Maximum<"peak">;
using Smearing = Access<Read<U, offsets(-2_x, 1_y, 1_x + 1_z)>, Read<Gain>, Write<U>>;

enum class Flaw { none, far_read, corner_read, limited_read, stray_write, missed_write };
constexpr std::array<std::string_view, 6> flaws{"none",         "far_read",    "corner_read",
                                                "limited_read", "stray_write", "missed_write"};

struct SetGain {
  using Access = seam::Access<Write<Gain>>;

  SEAM_POINTWISE void operator()(auto scalars) const { scalars.set(Gain{}, 0.24); }
};

struct FindPeak {
  using Access = seam::Access<Read<U>, Reduce<Peak>>;

  SEAM_POINTWISE void operator()(auto cell) const { cell.reduce(Peak{}, std::abs(cell[U{}]())); }
};

struct Pointwise {
  using Access = Smearing;

  SEAM_POINTWISE void operator()(auto cell) const {
    const auto u = cell[U{}];
    double sum = 1.0 * u() + u(-2_x) + u(1_y);
    if constexpr (decltype(cell)::dims == 3) sum += u(1_x + 1_z);
    cell.set(U{}, cell[Gain{}] * sum);
  }
};

template <class Real, int Dims>
struct Task {
  Values<const Real> u;
  Values<Real> next;
  const double* gain;
  Box box;
  Flaw flaw;

  SEAM_POINTWISE void operator()(Index p) const {
    double sum = 1.0 * u[p] + u(p.x - 2, p.y, p.z) + u(p.x, p.y + 1, p.z);
    if constexpr (Dims == 3) sum += u(p.x + 1, p.y, p.z + 1);
    if (flaw == Flaw::far_read) sum += u(p.x, p.y + 7, p.z);
    if (flaw == Flaw::corner_read) sum += u(p.x - 1, p.y + 1, p.z);
    if (flaw == Flaw::limited_read && u(p.x - 1, p.y, p.z) < -2) sum = 0;
    if (flaw == Flaw::stray_write && p == box.low) next(p.x - 1, p.y, p.z) = 0;
    if (flaw != Flaw::missed_write || p.x + 1 < box.high.x) next[p] = *gain * sum;
  }
};

#ifdef __CUDACC__
template <class AnyTask>
__global__ void run_points(AnyTask task) {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n < task.box.volume()) task(task.box.low + unravel(n, task.box.size()));
}
#endif

struct OnCpu {
  using Access = Smearing;
  Flaw flaw;

  template <class Call>
  Task<typename Call::Real, Call::dims> task(const Call& call) const {
    return {call.read(U{}), call.write(U{}), call.read(Gain{}), call.box(), flaw};
  }
  void on_cpu(const auto& call) const { for_each(call.box(), task(call)); }
};

struct OnBoth : OnCpu {
  void on_gpu(const auto& call) const {
#ifdef __CUDACC__
    run_points<<<ceil_div<unsigned>(call.box().volume(), 128), 128, 0, cudaStream_t(call.stream())>>>(task(call));
#else
    on_cpu(call);  // an emulated GPU
#endif
  }
};

struct Physics {
  template <class Real, int Dims>
  Sequence operator()(Setup<Real, Dims> setup) const {
    const Entry input = setup.input();
    const OnCpu kernel{input["flaw"] ? static_cast<Flaw>(input["flaw"].choice(flaws)) : Flaw::none};
    const Action smear = input["kernel"].is("pointwise") ? setup.plain_stages(Pointwise{})
                         : input["kernel"].is("cpu")     ? setup.hand_written(kernel)
                                                         : setup.hand_written(OnBoth{kernel});
    setup.at_start({setup.update(SetGain{})});
    if (!input["until"]) return {smear};
    return {until_below<Peak>(input["until"].positive(), 1000, {smear, setup.plain_stages(FindPeak{})})};
  }
};

}  // namespace by_hand

Solver by_hand_solver() { return make_solver<by_hand::Physics, Setup<float, 3>, Setup<double, 2>>("by_hand"); }

}  // namespace seam::test
