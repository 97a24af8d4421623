#include "seam/io/files.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <fstream>
#include <future>
#include <stdexcept>
#include <vector>

#include "seam/device/host.hpp"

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

/// The system would leave the disk idle until gigabytes are waiting for it, or until the file is complete.
void write_while_flushing(const fs::path& file, const std::function<void(const fs::path&)>& write) {
  std::future<void> flushing;
  {
    std::promise<void> writing;  // its end, however that comes, ends the flushing
    flushing = std::async(std::launch::async, [&file, written = writing.get_future()] {
      while (written.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout)
        if (fs::exists(file)) flush_to_disk(file);
    });
    write(file);
  }
  flushing.get();  // the system reports a failure to flush only once
  flush_to_disk(file);
}

void put_text(const fs::path& file, std::string_view text, std::ios::openmode mode) {
  std::ofstream stream(file, mode);
  if (!(stream << text << std::flush)) throw std::system_error(errno, std::generic_category());
}

/// What one thread reads in one go: long enough for the system to read ahead.
constexpr std::size_t stretch_bytes = 1 << 24;

/// Calls `visit(stream, begin, length)` for each stretch of `size` bytes from `offset`, with a stream that stands
/// there.
void for_each_stretch(const fs::path& file, std::size_t offset, std::size_t size,
                      const std::function<void(std::istream&, std::size_t, std::size_t)>& visit) {
  parallel_for(ceil_div(size, stretch_bytes), [&](std::int64_t stretch) {
    const std::size_t begin = stretch * stretch_bytes;
    std::ifstream stream(file, std::ios::binary);
    stream.seekg(offset + begin);
    visit(stream, begin, std::min(stretch_bytes, size - begin));
    if (!stream) throw std::runtime_error("cannot read all of " + file.string());
  });
}

uLong crc_of(const fs::path& file) {
  const std::size_t size = fs::file_size(file);
  std::vector<std::pair<uLong, z_off_t>> stretches(ceil_div(size, stretch_bytes));
  for_each_stretch(file, 0, size, [&](std::istream& stream, std::size_t begin, std::size_t length) {
    std::vector<char> block(1 << 18);
    uLong crc = 0;
    for (std::size_t left = length; left > 0 && stream.read(block.data(), std::min(left, block.size()));
         left -= stream.gcount())
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(block.data()), stream.gcount());
    stretches[begin / stretch_bytes] = {crc, length};
  });
  uLong whole = 0;
  for (const auto& [crc, length] : stretches) whole = crc32_combine(whole, crc, length);
  return whole;
}

}  // namespace

void publish(const fs::path& file, const std::function<void(const fs::path&)>& write) {
  const fs::path unfinished = file.string() + "." + std::to_string(getpid()) + ".part";
  try {
    write_while_flushing(unfinished, write);
    fs::rename(unfinished, file);
    flush_to_disk(fs::absolute(file).parent_path());
  } catch (const std::exception& error) {
    std::error_code ignored;
    fs::remove(unfinished, ignored);
    throw std::runtime_error("cannot write " + file.string() + ": " + error.what());
  }
}

void write_text(const fs::path& file, std::string_view text) { put_text(file, text, std::ios::trunc); }

void read_in_parallel(const fs::path& file, std::size_t offset, std::span<std::byte> bytes) {
  for_each_stretch(file, offset, bytes.size(), [&](std::istream& stream, std::size_t begin, std::size_t length) {
    stream.read(reinterpret_cast<char*>(&bytes[begin]), length);
  });
}

void seal(const fs::path& file) {
  const uLong crc = crc_of(file);
  std::string bytes;
  for (const int shift : {0, 8, 16, 24}) bytes += static_cast<char>(crc >> shift);
  put_text(file, bytes, std::ios::app);
}

bool is_sealed(const fs::path& file) try {
  constexpr uLong residue = 0x2144DF1C;  // the CRC of any bytes that are followed by their own
  return crc_of(file) == residue;
} catch (const std::runtime_error&) {
  return false;
}

}  // namespace seam
