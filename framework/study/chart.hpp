// A study's points against their parts, as SVG.
#pragma once

#include <functional>

#include "seam/study/study.hpp"

namespace seam {

struct Chart {
  std::string title;
  std::function<double(const StudyPoint&)> value;
  std::function<std::string(double)> words;  // for a value
  bool is_logarithmic = false;
  std::function<double(double parts)> ideal{};
};

std::string svg_of(const Chart& chart, const Study& study);

/// A short piece of the line by which the charts show a series.
std::string svg_key(const Study& study, std::size_t series);

}  // namespace seam
