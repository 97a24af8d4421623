// A study as one HTML page, which loads nothing and runs no script.
#pragma once

#include "seam/study/study.hpp"

namespace seam {

std::string page_of(const Study& study);

}  // namespace seam
