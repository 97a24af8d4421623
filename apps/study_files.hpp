// What `scale`, `predict` and `report` leave behind.
#pragma once

#include "seam/apps/request.hpp"
#include "seam/study/study.hpp"

namespace seam {

/// NAME.html, NAME.csv and NAME.json in a folder, or beside a page that `--output` names. Without `--overwrite`, the
/// name gets a number if it is taken.
class StudyFiles {
 public:
  /// Refuses a place that cannot be written to.
  StudyFiles(const Request& request, const std::filesystem::path& folder, const std::string& name);

  /// Also to `--json`. `result` has the keys beside `series`.
  void write(const Study& study, const std::vector<DeviceInfo>& devices, nlohmann::ordered_json result) const;

 private:
  /// Another study may take a name while this one is measured.
  std::filesystem::path free_stem() const;

  const Request& request_;
  std::filesystem::path wanted_stem_;
};

/// Reads a list such as "1,2,4,8", and sorts it.
std::vector<int> read_counts(const std::string& text, const std::string& flag);

}  // namespace seam
