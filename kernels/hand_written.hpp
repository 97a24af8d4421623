// A stage that launches a kernel of its own. Its ghosts and walls are in memory, as for any unfused stage.
#pragma once

#include "seam/kernels/chain.hpp"
#include "seam/kernels/mistakes.hpp"
#include "seam/kernels/stages.hpp"

namespace seam {

/// What `on_cpu` and `on_gpu` are handed. They must write every point of `box`, and no other.
template <class Stages>
class KernelCall {
  template <Role InRole, class Item>
  static constexpr int use_of = Stages::template use_of<0, InRole, Item>;
  template <Role InRole, class Item>
  static constexpr int slot_of = Stages::template slot_of<use_of<InRole, Item>>;

 public:
  using Real = typename Stages::Real;
  static constexpr int dims = Stages::dims;

  KernelCall(const Launch& launch, Stream stream) : launch_(launch), stream_(stream) {}

  /// A part, its shell or its interior, in global indices. It may take in ghosts, which `grid().wrap` maps to cells.
  const Box& box() const { return launch_.frame.box; }
  /// Of all fields.
  const Layout& layout() const { return launch_.frame.layout; }
  const Grid& grid() const { return launch_.frame.grid; }
  /// At the start of the step, if the time step is fixed.
  double time() const { return static_cast<double>(launch_.frame.step) * launch_.frame.dt; }
  /// A `cudaStream_t` of the current GPU, which all work must go to.
  Stream stream() const { return stream_; }
  /// On a GPU, room for what must live as long as that stream and no longer.
  std::shared_ptr<void>& stream_state() const { return *launch_.stream_state; }

  /// A field as it was before this stage, or the address of a scalar in the device's memory.
  template <class Item>
  auto read(Item /*item*/) const {
    constexpr int slot = slot_of<reading<Item>, Item>;
    if constexpr (Item::id.kind == Kind::field)
      return Values<const Real>{static_cast<const Real*>(launch_.fields[slot].from), layout()};
    else
      return &static_cast<const ScalarCell*>(launch_.extras[slot])->value;
  }
  /// Never the array that `read` gives.
  template <class F>
  Values<Real> write(F /*field*/) const {
    return {static_cast<Real*>(launch_.fields[slot_of<Role::write, F>].to), layout()};
  }

  // clang-format off
  template <class Item> requires(use_of<reading<Item>, Item> < 0)
  Mistake<undeclared_read<Item>> read(Item) const;
  template <class F> requires(use_of<Role::write, F> < 0)
  Mistake<undeclared_write<F>> write(F) const;
  // clang-format on

 private:
  const Launch& launch_;
  Stream stream_;
};

constexpr bool suits_hand_written(const Use& use) {
  const bool is_whole_field = use.role <= Role::write && use.id.axis == everywhere;
  return is_whole_field || (use.role == Role::look_up && use.id.kind != Kind::profile);
}

/// `check_launch` reports a failure of what `on_gpu` has launched.
template <class Real, int Dims, class Functor>
std::shared_ptr<const Chain> make_hand_written_chain(const Functor& functor, [[maybe_unused]] void (*check_launch)()) {
  using Run = Stages<Real, Dims, Functor>;
  using Call = KernelCall<Run>;
  constexpr bool runs_on_cpu = requires(const Call& call) { functor.on_cpu(call); };
  constexpr bool runs_on_gpu = requires(const Call& call) { functor.on_gpu(call); };
  static_assert(runs_on_cpu || runs_on_gpu, "a hand-written stage needs on_cpu(call) const or on_gpu(call) const");
  static_assert(std::ranges::all_of(Run::uses, suits_hand_written),
                "a hand-written stage only reads and writes whole fields and reads scalars: add a stage for the rest");

  auto chain = std::make_shared<Chain>();
  chain->uses.assign(Run::uses.begin(), Run::uses.end());
  chain->stage_count = 1, chain->is_plain = chain->is_hand_written = true;
  StageKernel kernel;
  if constexpr (requires { functor.load(); }) kernel.load = [functor] { functor.load(); };
  if constexpr (runs_on_cpu) {
    kernel.launch = [functor](const Launch& launch, Stream stream) { functor.on_cpu(Call(launch, stream)); };
    chain->kokkos = {kernel};
  }
  if constexpr (runs_on_gpu) {
    kernel.launch = [=](const Launch& launch, Stream stream) { functor.on_gpu(Call(launch, stream)), check_launch(); };
    chain->plain = {kernel};
  }
  return chain;
}

}  // namespace seam
