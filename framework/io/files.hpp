// Writing files so that a failure never leaves half of one, and later damage shows; reading large ones quickly.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "seam/kernels/layout.hpp"

namespace seam {

/// Has `write` fill FILE.PID.part, and once that is on the disk, moves it to `file`. A failure names the file.
void publish(const std::filesystem::path& file, const std::function<void(const std::filesystem::path&)>& write);

void write_text(const std::filesystem::path& file, std::string_view text);

/// Where a file holds an array just as memory would.
struct PlainNumbers {
  std::filesystem::path file;
  std::size_t offset = 0;  // in bytes
  Precision precision = Precision::f64;
};

/// Fills `bytes` from `offset` on, with all of the host's threads.
void read_in_parallel(const std::filesystem::path& file, std::size_t offset, std::span<std::byte> bytes);

/// Appends the CRC-32 of all that the file holds.
void seal(const std::filesystem::path& file);
/// Whether it can be read, and ends in that.
bool is_sealed(const std::filesystem::path& file);

}  // namespace seam
