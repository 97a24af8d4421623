// A survey of links, put together from other tools' output.
#pragma once

#include "seam/study/link_survey.hpp"

namespace seam {

/// The files are of one machine. A library's curve names no GPUs, and is a pair of its own.
LinkSurvey import_links(const std::vector<std::string>& files);

}  // namespace seam
