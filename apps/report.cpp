#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "seam/apps/commands.hpp"
#include "seam/apps/study_files.hpp"
#include "seam/study/study_json.hpp"
#include "seam/study/tables.hpp"

namespace seam {

void report_command(const Request& request) {
  check_json_path(request);
  const StudyFiles files(request, request.output.empty() ? "out" : request.output, "report");
  Study study;
  std::vector<std::string> sources;
  for (const std::string& file : request.imports)
    for (StudySeries& series : read_study(file)) study.push_back(std::move(series)), sources.push_back(file);

  std::map<std::string, int> uses;
  for (const StudySeries& series : study) ++uses[series.label + series.basis];
  for (std::size_t i = 0; i < study.size(); ++i) {
    if (uses[study[i].label + study[i].basis] > 1) study[i].label += ", from " + sources[i];
    if (!study[i].points.empty()) fmt::print("{}{}", i > 0 ? "\n" : "", text_of(study[i]));
  }
  files.write(study, {}, {{"sources", request.imports}});
}

}  // namespace seam
