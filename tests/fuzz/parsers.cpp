// Feeds libFuzzer's bytes to the parser that SEAM_FUZZ names. Anything but a result or an InputError is a fault.
#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "seam/input/array_file.hpp"
#include "seam/io/files.hpp"
#include "seam/simulation/options.hpp"
#include "seam/simulation/physics.hpp"
#include "seam/solvers/solvers.hpp"
#include "seam/study/link_import.hpp"
#include "seam/study/machine.hpp"
#include "seam/study/page.hpp"
#include "seam/study/study_json.hpp"
#include "seam/study/tables.hpp"

namespace seam::test {
namespace {

std::string saved(std::string_view bytes) {
  static const std::string file = std::filesystem::temp_directory_path() / fmt::format("seam_fuzz_{}", getpid());
  write_text(file, bytes);
  return file;
}

void attempt(const std::function<void()>& parse) try { parse(); } catch (const InputError&) {
}

/// TOML with its formulas, links and splits, and after each `!` an argument of --set.
void parse_input(std::string_view bytes) {
  std::istringstream pieces{std::string(bytes)};
  std::string piece;
  std::getline(pieces, piece, '!');
  Input input = Input::parse(piece, "fuzz.toml");
  while (std::getline(pieces, piece, '!')) input.set(piece);
  Input::parse(input.as_toml(), "stored.toml");
  read_options(input["run"]);
  constexpr std::size_t memory = 1 << 14;  // so that no large grid is scanned
  const Problem problem = read_problem(input, built_in_solvers(), {memory});
  input.refuse_unknown_keys();
  const std::string physics = describe_physics(input, problem, {});
  if (!changes_in_physics(physics, physics).empty()) std::abort();
}

void parse_array(std::string_view bytes) {
  Input input;
  input.set_text("array.file", saved(bytes));
  if (bytes.starts_with('r')) input.set("array.type=i16"), input.set(fmt::format("array.skip={}", bytes.back() % 9));
  const auto array = ArrayFile::open(input["array"], {});
  if (!array->shape().empty()) array->read(ArrayFile::Counts(array->shape().size()), array->shape());
}

void parse_links(std::string_view bytes) {
  for (const PairSurvey& pair : import_links({saved(bytes)}).pairs)
    pair.verdict(), pair.choice(), pair.shares_an_uplink();
}

/// As a study, and as a machine.
void parse_json(std::string_view bytes) {
  const std::string file = saved(bytes);
  attempt([&] { Machine({file, file, 2}, std::nullopt).between(0, 3); });
  const Study study = read_study(file);
  page_of(study), csv_of(study), json_of(study);
  for (const StudySeries& series : study)
    if (!series.points.empty()) text_of(series);
}

}  // namespace
}  // namespace seam::test

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace seam::test;
  static const std::map<std::string_view, void (*)(std::string_view)> parsers{
      {"input", parse_input}, {"array", parse_array}, {"links", parse_links}, {"json", parse_json}};
  attempt([&] { parsers.at(std::getenv("SEAM_FUZZ"))({bytes, size}); });
  return 0;
}
