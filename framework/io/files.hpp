// Writing files so that a failure never leaves half of one.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace seam {

/// Has `write` fill a temporary file, and moves that to `file`. A failure names the file.
void publish(const std::filesystem::path& file, const std::function<void(const std::filesystem::path&)>& write);

void write_text(const std::filesystem::path& file, std::string_view text);

}  // namespace seam
