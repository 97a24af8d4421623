// A run of stages, as the compiler sees it: their functors, and one table of all that they use.
#pragma once

#include <array>
#include <span>
#include <tuple>

#include "seam/kernels/access.hpp"

namespace seam {

constexpr int max_fields = 24;

/// The position in `uses` of a stage's entry for a name, or -1.
constexpr int find_use(std::span<const Use> uses, int stage, Role role, std::string_view name) {
  for (int i = 0; i < std::ssize(uses); ++i)
    if (uses[i].stage == stage && uses[i].role == role && uses[i].id.name == name) return i;
  return -1;
}

constexpr int count_fields(std::span<const Use> uses) {
  int count = 0;
  for (const Use& use : uses)
    if (use.role != Role::reduce) count = std::max(count, use.field + 1);
  return count;
}

/// The axes along which some field is staggered.
constexpr Axes staggered_axes(std::span<const Use> uses) {
  Axes axes = 0;
  for (const Use& use : uses) axes |= use.id.staggered;
  return axes;
}

constexpr int count_uses(std::span<const Use> uses, Role role) {
  return static_cast<int>(std::count_if(uses.begin(), uses.end(), [&](const Use& use) { return use.role == role; }));
}

template <int Dims, class... Functors>
constexpr auto list_uses() {
  std::array<Use, (Functors::Access::uses.size() + ...)> uses{};
  int count = 0;
  int stage = 0;
  const auto append = [&](std::span<const Use> entries) {
    for (Use use : entries) {
      if (find_use(std::span(uses).first(count), stage, use.role, use.id.name) >= 0)
        throw std::invalid_argument("a stage lists a field twice: join its footprints with |");
      use.stage = stage;
      use.id.staggered &= (1U << Dims) - 1;
      use.declared = flattened(use.declared, Dims);
      use.footprint = with_images(use.declared, use.id.staggered);
      use.field = count_fields(std::span(uses).first(count));
      for (const Use& earlier : std::span(uses).first(count))
        if (earlier.id.name == use.id.name) use.field = earlier.field;
      uses[count++] = use;
    }
    ++stage;
  };
  (append(Functors::Access::uses), ...);
  return uses;
}

template <class RealType, int Dims, class... Functors>
struct Stages {
  using Real = RealType;
  static constexpr int dims = Dims;
  static constexpr int count = sizeof...(Functors);
  static constexpr auto uses = list_uses<Dims, Functors...>();
  static constexpr int use_count = uses.size();
  static constexpr int field_count = count_fields(uses);
  static constexpr bool reduces = count_uses(uses, Role::reduce) > 0;

  static_assert(field_count <= max_fields, "these stages use over 24 fields: make two runs of them");
  static_assert(count_uses(uses, Role::reduce) <= 1, "a reduction ends a run of stages: start another for the next");

  /// Calls `body(u)` with the position of each use that `Stage` has in a role.
  template <int Stage, Role InRole, class Body>
  SEAM_POINTWISE static void for_each_use(Body&& body) {
    static_for<use_count>([&](auto u) SEAM_INLINED {
      if constexpr (uses[u].stage == Stage && uses[u].role == InRole) body(u);
    });
  }

  template <int U>
  static constexpr int field_of = uses[U].field;

  std::tuple<Functors...> functors;
};

}  // namespace seam
