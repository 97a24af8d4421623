#include "seam/apps/study_files.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "seam/simulation/options.hpp"
#include "seam/study/page.hpp"
#include "seam/study/study_json.hpp"
#include "seam/study/tables.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

constexpr std::array extensions{".html", ".csv", ".json"};

}  // namespace

StudyFiles::StudyFiles(const Request& request, const fs::path& folder, const std::string& name)
    : request_(request),
      wanted_stem_(folder.extension() == ".html" ? folder.parent_path() / folder.stem() : folder / name) {
  if (!request.ranks.is_first()) return;
  for (const char* extension : extensions)
    check_writable(free_stem().string() + extension, {"--output " + folder.string()});
}

fs::path StudyFiles::free_stem() const {
  std::string stem = wanted_stem_;
  const auto is_taken = [&](const char* extension) {
    std::error_code missing;
    return request_.overwrite ? is_an_input(request_, stem + extension) : fs::exists(stem + extension, missing);
  };
  for (int number = 2; std::ranges::any_of(extensions, is_taken); ++number)
    stem = fmt::format("{}-{}", wanted_stem_.string(), number);
  return stem;
}

void StudyFiles::write(const Study& study, const std::vector<DeviceInfo>& devices,
                       nlohmann::ordered_json result) const {
  if (!request_.ranks.is_first()) return;
  result["series"] = json_of(study);
  const std::array texts{page_of(study), csv_of(study), json_text(devices, result)};
  const std::string stem = free_stem();
  for (std::size_t i = 0; i < texts.size(); ++i) write_result(stem + extensions[i], texts[i]);
  write_json(request_, devices, result);
  fmt::print("\nreport    {}.html, with .csv and .json beside it\n", stem);
}

std::vector<int> read_counts(const std::string& text, const std::string& flag) {
  const std::string key = flag.substr(2);
  Input input = Input::parse("", "seam");
  input.set_text(key, text, flag);
  const std::string remedy = fmt::format("list counts from 1 to {}, as in 1,2,4,8", Options::max_parts);
  if (text.find_first_of("xX") != std::string::npos) input[key].refuse(remedy);
  std::vector<int> counts = read_numbers(input[key], 1, remedy);
  std::ranges::sort(counts);
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

}  // namespace seam
