// Fields as Kokkos `View`s: in a hand-written stage, and in a program that embeds a simulation. The first index runs
// along x, and is contiguous. Link `Seam::kokkos`.
#pragma once

#include "seam/embedded.hpp"
#include "seam/kernels/hand_written.hpp"
#include "seam/kernels/host/cpu_space.hpp"
#include "seam/kernels/host/rows.hpp"

namespace seam {

template <class Value, int Dims, class Space, class Order = Kokkos::LayoutLeft>
using FieldView = Kokkos::View<std::conditional_t<Dims == 2, Value**, Value***>, Order, typename Space::memory_space,
                               Kokkos::MemoryUnmanaged>;

template <int Dims, class Space>
using BoxPolicy = Kokkos::MDRangePolicy<Space, Kokkos::Rank<Dims, Kokkos::Iterate::Left, Kokkos::Iterate::Left>>;

template <int Dims, class Space, class Value>
FieldView<Value, Dims, Space> view_of(const Values<Value>& values) {
  const Index size = values.layout.box.size();
  if constexpr (Dims == 2)
    return FieldView<Value, Dims, Space>(values.data, size.x, size.y);
  else
    return FieldView<Value, Dims, Space>(values.data, size.x, size.y, size.z);
}

/// Its tiles are long along x, which Kokkos's own are not.
template <int Dims, class Space>
BoxPolicy<Dims, Space> policy_over(const Space& space, const Box& box) {
  const auto [low, high] = box;
  if constexpr (Dims == 2)
    return {space, {low.x, low.y}, {high.x, high.y}, {64, 4}};
  else
    return {space, {low.x, low.y, low.z}, {high.x, high.y, high.z}, {64, 4, 1}};
}

#ifdef KOKKOS_ENABLE_CUDA
static_assert(KOKKOS_VERSION >= 40300, "Kokkos serves several GPUs in a process from 4.3 on");

/// Making one takes long, so it is kept in `state`.
inline const Kokkos::Cuda& gpu_space(Stream stream, std::shared_ptr<void>& state) {
  if (!state) state = std::make_shared<Kokkos::Cuda>(static_cast<cudaStream_t>(stream));
  return *static_cast<const Kokkos::Cuda*>(state.get());
}
#endif

/// What a Kokkos stage is handed. Its indices count from `first()`, which is a ghost's global index.
template <class Call, class Space>
class KokkosCall {
 public:
  using Real = typename Call::Real;
  static constexpr int dims = Call::dims;

  KokkosCall(const Call& call, Space space) : call_(call), space_(std::move(space)) {}

  const Space& space() const { return space_; }
  Index first() const { return call_.layout().box.low; }
  /// The points to write.
  Box box() const { return call_.box().shifted(-first()); }
  auto policy() const { return policy_over<dims>(space_, box()); }
  const Grid& grid() const { return call_.grid(); }
  double time() const { return call_.time(); }

  template <class Item>
  auto read(Item item) const {
    if constexpr (Item::id.kind == Kind::field)
      return view_of<dims, Space>(call_.read(item));
    else
      return call_.read(item);
  }
  template <class F>
  auto write(F field) const {
    return view_of<dims, Space>(call_.write(field));
  }

 private:
  const Call& call_;
  Space space_;
};

/// A hand-written stage from a functor that takes a `KokkosCall`. It runs on GPUs if Kokkos has CUDA.
template <class Functor>
struct InKokkos {
  using Access = typename Functor::Access;
  Functor functor;

  static void load() { start_kokkos(); }
  template <class Call>
  void on_cpu(const Call& call) const {
    functor(KokkosCall(call, cpu_space()));
    cpu_space().fence();
  }
#ifdef KOKKOS_ENABLE_CUDA
  template <class Call>
  void on_gpu(const Call& call) const {
    functor(KokkosCall(call, gpu_space(call.stream(), call.stream_state())));
  }
#endif
};

template <class Functor>
InKokkos(Functor) -> InKokkos<Functor>;

/// The points that one part owns of a field. It is valid only within the call that it is handed to.
template <class Value, int Dims>
struct PartView {
  using Space = Kokkos::DefaultExecutionSpace;

  FieldView<Value, Dims, Space, Kokkos::LayoutStride> view;
  Box box;  // in the whole grid, so `view(0, 0, 0)` is at `box.low`
  Space space;

  auto policy() const { return policy_over<Dims>(space, Box{{}, box.size()}); }

  /// `whole` has the part's layout.
  template <class Whole>
  static PartView of(const Whole& whole, const PartField& part, const Space& space) {
    const Box box = part.box.shifted(-part.array.layout.box.low);
    const auto along = [&](int axis) { return Kokkos::pair<int, int>(box.low[axis], box.high[axis]); };
    if constexpr (Dims == 2)
      return {Kokkos::subview(whole, along(0), along(1)), part.box, space};
    else
      return {Kokkos::subview(whole, along(0), along(1), along(2)), part.box, space};
  }
};

/// Calls `body(PartView<Value, Dims>)` for each of this rank's parts. With a `const` value it reads the field, and
/// otherwise it may write too. A part that does not lie in Kokkos's default memory is copied.
template <class Value, int Dims, class Body>
void for_each_part(Embedded& simulation, std::string_view field, Body&& body) {
  using Real = std::remove_const_t<Value>;
  using Part = PartView<Value, Dims>;
  using Space = typename Part::Space;
  constexpr bool writes = !std::is_const_v<Value>;
  if (simulation.problem().precision != precision_of<Real> || simulation.problem().grid.dims != Dims)
    throw InputError("the view of " + std::string(field) + " must have the input's precision and dimensions");

  const auto call = [&](const PartField& part) {
    const Values<Real> values{reinterpret_cast<Real*>(part.array.data), part.array.layout};
#ifdef KOKKOS_ENABLE_CUDA
    if (part.memory == Memory::device) {
      body(Part::of(view_of<Dims, Space>(values), part, gpu_space(part.stream, *part.stream_state)));
      return Kokkos::fence();
    }
#endif
    const auto on_host = view_of<Dims, CpuSpace>(values);
    const auto near = Kokkos::create_mirror_view_and_copy(typename Space::memory_space{}, on_host);
    body(Part::of(near, part, Space{}));
    Kokkos::fence();
    if (writes && near.data() != on_host.data()) Kokkos::deep_copy(on_host, near);
  };
  simulation.visit(field, {writes, std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>, call});
}

}  // namespace seam
