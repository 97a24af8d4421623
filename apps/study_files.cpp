#include "seam/apps/study_files.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "seam/io/files.hpp"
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
    : request_(request), stem_(folder.extension() == ".html" ? folder.parent_path() / folder.stem() : folder / name) {
  if (!request.ranks.is_first()) return;
  const auto is_taken = [&](const char* extension) {
    const fs::path file = stem_.string() + extension;
    std::error_code missing;
    return request.overwrite ? is_an_input(request, file) : fs::exists(file, missing);
  };
  const std::string wanted = stem_.string();
  for (int number = 2; std::ranges::any_of(extensions, is_taken); ++number)
    stem_ = fmt::format("{}-{}", wanted, number);
  for (const char* extension : extensions) check_writable(stem_.string() + extension, {"--output " + folder.string()});
}

void StudyFiles::write(const Study& study, const std::vector<DeviceInfo>& devices,
                       nlohmann::ordered_json result) const {
  if (!request_.ranks.is_first()) return;
  result["series"] = json_of(study);
  const std::array texts{page_of(study), csv_of(study), json_text(devices, result)};
  fs::create_directories(fs::absolute(stem_).parent_path());
  for (std::size_t i = 0; i < texts.size(); ++i)
    publish(stem_.string() + extensions[i], [&](const fs::path& file) { write_text(file, texts[i]); });
  write_json(request_, devices, result);
  fmt::print("\nreport    {}.html, with .csv and .json beside it\n", stem_.string());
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
