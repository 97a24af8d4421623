#include "seam/io/files.hpp"

#include <fstream>
#include <stdexcept>

namespace seam {

void publish(const std::filesystem::path& file, const std::function<void(const std::filesystem::path&)>& write) {
  const std::filesystem::path unfinished = file.string() + ".part";
  try {
    write(unfinished);
    std::filesystem::rename(unfinished, file);
  } catch (const std::exception& error) {
    std::error_code ignored;
    std::filesystem::remove(unfinished, ignored);
    throw std::runtime_error("cannot write " + file.string() + ": " + error.what());
  }
}

void write_text(const std::filesystem::path& file, std::string_view text) {
  std::ofstream stream(file);
  if (!(stream << text << std::flush)) throw std::system_error(errno, std::generic_category());
}

}  // namespace seam
