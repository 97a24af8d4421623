// A run of stages, as the compiler sees it: their functors, and one table of all that they use.
#pragma once

#include <array>
#include <span>
#include <tuple>

#include "seam/kernels/access.hpp"

namespace seam {

constexpr int max_fields = 24, max_reductions = 8;
constexpr int any_stage = -1;

/// The position in `uses` of a stage's entry for a name, or -1.
constexpr int find_use(std::span<const Use> uses, int stage, Role role, std::string_view name) {
  for (int i = 0; i < std::ssize(uses); ++i)
    if (uses[i].stage == stage && uses[i].role == role && uses[i].id.name == name) return i;
  return -1;
}

constexpr int count_fields(std::span<const Use> uses) {
  int count = 0;
  for (const Use& use : uses)
    if (use.is_of_field()) count = std::max(count, use.slot + 1);
  return count;
}

/// The axes along which some field is staggered.
constexpr Axes staggered_axes(std::span<const Use> uses) {
  Axes axes = 0;
  for (const Use& use : uses) axes |= use.id.staggered;
  return axes;
}

constexpr int count_uses(std::span<const Use> uses, Role role, int stage = any_stage) {
  int count = 0;
  for (const Use& use : uses) count += use.role == role && (stage == any_stage || use.stage == stage) ? 1 : 0;
  return count;
}

constexpr bool is_confined(const Use& use) { return use.is_of_field() && use.id.axis != everywhere; }

/// Gives `use` the slot of an earlier use of its field, or else the next.
constexpr void find_slot(Use& use, std::span<const Use> earlier) {
  use.slot = use.is_of_field() ? count_fields(earlier) : 0;
  for (const Use& other : earlier) {
    if (!use.is_of_field()) use.slot += other.is_of_field() ? 0 : 1;
    if (use.is_of_field() && other.is_of_field() && other.id.name == use.id.name) use.slot = other.slot;
    if (use.role == Role::look_up && other.role == Role::reduce && other.id.name == use.id.name)
      throw std::invalid_argument("a reduction is known only after its run of stages: start another to read it");
  }
}

template <int Dims, class... Functors>
constexpr auto list_uses() {
  std::array<Use, (Functors::Access::uses.size() + ...)> uses{};
  int count = 0;
  int stage = 0;
  const auto append = [&](std::span<const Use> entries) {
    for (Use use : entries) {
      if (use.role != Role::layers && find_use(std::span(uses).first(count), stage, use.role, use.id.name) >= 0)
        throw std::invalid_argument("a stage lists a field twice: join its footprints with |");
      if (use.role == Role::assign) throw std::invalid_argument("a stage cannot write a scalar: use an update");
      use.stage = stage;
      use.id.staggered &= (1U << Dims) - 1;
      use.declared = flattened(use.declared, Dims);
      use.footprint = use.is_walled ? with_images(use.declared, use.id.staggered) : use.declared;
      find_slot(use, std::span(uses).first(count));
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
  static constexpr int extra_count = use_count - std::ranges::count_if(uses, &Use::is_of_field);
  static constexpr bool reduces = count_uses(uses, Role::reduce) > 0;
  static constexpr bool has_points = count_uses(uses, Role::points) > 0;
  static constexpr bool has_confined_fields = std::ranges::any_of(uses, is_confined);
  static constexpr bool has_layers = count_uses(uses, Role::layers) > 0 || has_confined_fields;

  static_assert(field_count <= max_fields, "these stages use over 24 fields: make two runs of them");
  static_assert(count_uses(uses, Role::reduce) <= max_reductions, "over 8 reductions: make two runs of these stages");

  template <int Stage>
  static constexpr bool has_points_in = count_uses(uses, Role::points, Stage) > 0;
  template <int Stage, Role InRole, class Item>
  static constexpr int use_of = find_use(uses, Stage, InRole, Item::id.name);
  template <int U, class At>
  static constexpr bool reaches = uses[U].declared.contains(At::index());
  template <int U>
  static constexpr int slot_of = uses[U].slot;
  template <int U>
  static constexpr bool is_walled = uses[U].is_walled;
  template <int U>
  static constexpr Kind kind_of = uses[U].id.kind;
  template <int U>
  static constexpr int layers_of = uses[U].id.axis;
  template <int F>
  static constexpr int layers_of_field = std::ranges::find_if(uses, [](const Use& use) {
                                           return use.is_of_field() && use.slot == F;
                                         })->id.axis;

  /// Calls `body(u)` with the position of each use that `Stage` has in a role.
  template <int Stage, Role InRole, class Body>
  SEAM_POINTWISE static void for_each_use(Body&& body) {
    visit_uses<Stage, InRole>(body, std::make_integer_sequence<int, count_uses(uses, InRole, Stage)>{});
  }

  std::tuple<Functors...> functors;

 private:
  template <int Stage, Role InRole, int N>
  static constexpr int nth_use = [] {
    int u = N;
    while (count_uses(std::span(uses).first(u + 1), InRole, Stage) <= N) ++u;
    return u;
  }();

  template <int Stage, Role InRole, class Body, int... N>
  SEAM_POINTWISE static void visit_uses([[maybe_unused]] Body& body, std::integer_sequence<int, N...> /*indices*/) {
    (body(std::integral_constant<int, nth_use<Stage, InRole, N>>{}), ...);
  }
};

}  // namespace seam
