// Writing files so that a failure never leaves half of one, and later damage shows.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace seam {

/// Has `write` fill FILE.PID.part, and once that is on the disk, moves it to `file`. A failure names the file.
void publish(const std::filesystem::path& file, const std::function<void(const std::filesystem::path&)>& write);

void write_text(const std::filesystem::path& file, std::string_view text);

/// Appends the CRC-32 of all that the file holds.
void seal(const std::filesystem::path& file);
/// Whether it can be read, and ends in that.
bool is_sealed(const std::filesystem::path& file);

}  // namespace seam
