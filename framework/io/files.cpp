#include "seam/io/files.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <fstream>
#include <stdexcept>
#include <vector>

namespace seam {
namespace {

namespace fs = std::filesystem;

void flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  close(descriptor);
  // Some file systems cannot flush a folder, and some folders may be written to and not read.
  if (error != 0 && !fs::is_directory(path)) throw std::system_error(error, std::generic_category());
}

void put_text(const fs::path& file, std::string_view text, std::ios::openmode mode) {
  std::ofstream stream(file, mode);
  if (!(stream << text << std::flush)) throw std::system_error(errno, std::generic_category());
}

uLong crc_of(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> block(1 << 20);
  uLong crc = 0;
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0)
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(block.data()), stream.gcount());
  return crc;
}

}  // namespace

void publish(const fs::path& file, const std::function<void(const fs::path&)>& write) {
  const fs::path unfinished = file.string() + "." + std::to_string(getpid()) + ".part";
  try {
    write(unfinished);
    flush_to_disk(unfinished);
    fs::rename(unfinished, file);
    flush_to_disk(fs::absolute(file).parent_path());
  } catch (const std::exception& error) {
    std::error_code ignored;
    fs::remove(unfinished, ignored);
    throw std::runtime_error("cannot write " + file.string() + ": " + error.what());
  }
}

void write_text(const fs::path& file, std::string_view text) { put_text(file, text, std::ios::trunc); }

void seal(const fs::path& file) {
  const uLong crc = crc_of(file);
  std::string bytes;
  for (const int shift : {0, 8, 16, 24}) bytes += static_cast<char>(crc >> shift);
  put_text(file, bytes, std::ios::app);
}

bool is_sealed(const fs::path& file) {
  constexpr uLong residue = 0x2144DF1C;  // the CRC of any bytes that are followed by their own
  return crc_of(file) == residue;
}

}  // namespace seam
