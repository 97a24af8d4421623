#include "seam/simulation/boundary.hpp"

#include <fmt/format.h>

namespace seam {
namespace {

constexpr std::string_view kinds = R"({ value = ... }, { gradient = ... }, "periodic", "even" or "odd")";

std::string side_name(int axis, int side) { return fmt::format("{}_{}", axis_name(axis), side == 0 ? "low" : "high"); }

/// A periodic side has no wall, and reads as even.
WallSetting read_wall(const Entry& entry) {
  if (entry.is("odd") || entry.is("even") || entry.is("periodic")) return {entry.is("odd"), Formula()};
  if (!entry.is_table()) entry.refuse(fmt::format("use {}", kinds));
  entry.allow_only({"value", "gradient"});
  const bool odd = static_cast<bool>(entry["value"]);
  if (odd == static_cast<bool>(entry["gradient"])) entry.refuse("give it either a value or a gradient");
  return {odd, entry[odd ? "value" : "gradient"].formula("xyzt")};
}

/// Checks the wider entries too, so that a mistake in one is not hidden by a narrower one.
Entry narrowest(const Entry& table, int axis, int side) {
  Entry found = table[side_name(axis, side)];
  for (const Entry& entry : {table["all"], table[std::string{axis_name(axis)}], found}) {
    if (!entry) continue;
    read_wall(entry);
    found = entry;
  }
  return found;
}

WallSetting read_side(const Entry& boundary, const Grid& grid, const std::string& field, int axis, int side,
                      bool needed) {
  const Entry own = narrowest(boundary[field], axis, side);
  const Entry entry = own ? own : narrowest(boundary, axis, side);
  if (!grid.has_walls(axis)) {
    for (const Entry& named : {boundary[field][side_name(axis, side)], boundary[field][std::string{axis_name(axis)}]})
      if (named && !named.is("periodic"))
        named.refuse(fmt::format("{} is periodic for all fields; remove this", axis_name(axis)));
    return {};
  }
  if (entry.is("periodic"))
    entry.refuse("an axis is periodic for all fields or none; set it directly under [boundary]");
  if (!entry && needed)
    entry.refuse(fmt::format("{} needs a wall there; set this key, {} or all to {}", field, axis_name(axis), kinds));
  return entry ? read_wall(entry) : WallSetting{};
}

}  // namespace

Axes read_periodic_axes(const Entry& boundary, int dims) {
  Axes periodic = 0;
  for (int axis = 0; axis < dims; ++axis) {
    const Entry low = narrowest(boundary, axis, 0);
    const Entry high = narrowest(boundary, axis, 1);
    if (low.is("periodic") != high.is("periodic"))
      (low.is("periodic") ? high : low)
          .refuse(fmt::format("the opposite side is periodic; make both sides of {} periodic, or neither",
                              axis_name(axis)));
    if (low.is("periodic")) periodic |= 1U << axis;
  }
  return periodic;
}

void read_walls(const Entry& boundary, Problem& problem, std::span<const Axes> walled) {
  for (const FieldSetting& field : problem.fields)
    if (field.is_state) static_cast<void>(boundary[field.name]);
  boundary.allow_only({});

  for (int axis = 0; axis < problem.grid.dims; ++axis)
    for (const int side : {0, 1}) {
      bool has_flux = false;
      for (std::size_t f = 0; f < problem.fields.size(); ++f) {
        FieldSetting& field = problem.fields[f];
        if (!field.is_state) continue;
        WallSetting& wall = field.walls[axis][side];
        wall = read_side(boundary, problem.grid, field.name, axis, side, has(walled[f], axis));
        has_flux = has_flux || (!wall.odd && wall.value.constant() != 0.0);
      }
      // A coefficient is mirrored, which is cheap. But a given gradient times the coefficient half a cell inside is a
      // flux that is right to first order only, so there it takes its own value on the wall.
      for (std::size_t f = 0; f < problem.fields.size(); ++f)
        if (FieldSetting& field = problem.fields[f];
            has_flux && !field.is_state && has(walled[f], axis) && !field.initial.constant())
          field.walls[axis][side] = {true, field.initial};
    }
}

}  // namespace seam
