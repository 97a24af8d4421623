// A study as rows and columns.
#pragma once

#include "seam/study/study.hpp"

namespace seam {

/// The headings, and then a row for each point, for people to read.
std::vector<std::vector<std::string>> table_of(const StudySeries& series);

/// For a terminal.
std::string text_of(const StudySeries& series);

/// A row for each point of each series.
std::string csv_of(const Study& study);

}  // namespace seam
