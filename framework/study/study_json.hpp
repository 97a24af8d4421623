#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "seam/study/study.hpp"

namespace seam {

nlohmann::ordered_json or_null(std::optional<double> value);
/// The entries, by name.
nlohmann::ordered_json json_of(const Ledger& ledger);
/// The list that stands under `series`.
nlohmann::ordered_json json_of(const Study& study);

/// Refuses a file that is not JSON.
nlohmann::ordered_json read_json(const std::filesystem::path& file);

/// Reads the JSON of `scale`, `predict` or `report`. That of `run` is a series of one point, and that of `links` one of
/// none.
Study read_study(const std::filesystem::path& file);

}  // namespace seam
