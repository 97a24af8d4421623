// Compile errors that name the field. A static_assert cannot compose its text, so a wrong call returns a type that is
// never defined, and the compiler quotes that type at the user's own line.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace seam {

struct Advice {
  char words[200]{};  // NOLINT(*-avoid-c-arrays): compilers print this as text

  constexpr Advice(std::initializer_list<std::string_view> pieces) {
    std::size_t size = 0;
    for (const std::string_view piece : pieces)
      for (const char letter : piece)
        if (size + 1 < sizeof words) words[size++] = letter;
  }
};

template <auto>
struct Mistake;

template <class Item>
constexpr Advice undeclared_read{Item::id.name, " is read but not declared: add a seam::Read of it to Access"};
template <class Item>
constexpr Advice undeclared_write{Item::id.name, " is written but not declared so: add a seam::Write of it to Access"};
template <class Item>
constexpr Advice undeclared_reduction{Item::id.name,
                                      " is reduced but not declared: add a seam::Reduce of it to Access"};
template <class Item>
constexpr Advice undeclared_wall{Item::id.name, " has its wall read but not declared: add a seam::WallOf it to Access"};

template <class F, class At, int Dims>
constexpr Advice outside_footprint{
    F::id.name, Dims == 2 && At::index().z != 0
                    ? " is read along z in 2D: use for_each_axis, or take only a seam::Setup<Real, 3>"
                    : " is read outside its footprint: widen its seam::Read, as with star(2) or box(1)"};

}  // namespace seam
