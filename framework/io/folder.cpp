#include "seam/io/folder.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <regex>
#include <thread>

#include "seam/device/host.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view checkpoint_names = R"(checkpoint_(\d{8,13})(?:\+(\d{1,13}))?\.h5)";
constexpr std::string_view other_names = R"(snapshot_\d+\.h5|snapshots\.xdmf|slice\.png|time_series\.h5)";

std::vector<fs::path> files_named(const fs::path& folder, std::string_view pattern) {
  const std::regex names(pattern.begin(), pattern.end());
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder))
    if (std::regex_match(entry.path().filename().string(), names)) files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

/// A run that has just been killed takes a moment to let go.
bool lock_soon(int descriptor) {
  for (int tries = 0; tries < 100; ++tries, std::this_thread::sleep_for(std::chrono::milliseconds(20)))
    // Any other error is that of a file system without locks, as some clusters have.
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
  return false;
}

bool is_named(int descriptor, const fs::path& name) {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor, &held) == 0 && stat(name.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

}  // namespace

fs::path Folder::snapshot(std::int64_t step) const { return path / fmt::format("snapshot_{:08}.h5", step); }

fs::path Folder::checkpoint(Milestone milestone) const {
  return path / fmt::format("checkpoint_{:08}{}.h5", milestone.step,
                            milestone.pause > 0 ? fmt::format("+{}", milestone.pause) : "");
}

std::vector<fs::path> Folder::results() const {
  return files_named(path, fmt::format("{}|{}", checkpoint_names, other_names));
}

std::vector<Milestone> Folder::checkpoints() const {
  const std::regex numbers(checkpoint_names.begin(), checkpoint_names.end());
  std::vector<Milestone> milestones;
  for (const fs::path& file : files_named(path, checkpoint_names)) {
    const std::string name = file.filename();
    std::smatch match;
    std::regex_match(name, match, numbers);
    milestones.push_back({std::stoll(match[1]), match[2].matched ? std::stoll(match[2]) : 0});
  }
  std::sort(milestones.rbegin(), milestones.rend());
  return milestones;
}

FolderLock::FolderLock(const Folder& folder) : file_(folder.path / ".seam.lock") {
  fs::create_directories(folder.path);
  // The last holder may remove the file between its opening and its locking.
  while (!stream_ || !is_named(fileno(stream_.get()), file_)) {
    stream_.reset(std::fopen(file_.c_str(), "ae"));
    if (!stream_) throw std::system_error(errno, std::generic_category());
    if (lock_soon(fileno(stream_.get()))) continue;
    std::string holder;
    std::getline(std::ifstream(file_), holder);
    throw Taken(holder);
  }
  for (const fs::path& file :
       files_named(folder.path, fmt::format(R"(({}|{})\.\d+\.part)", checkpoint_names, other_names)))
    fs::remove(file);
  fs::resize_file(file_, 0);
  if (dprintf(fileno(stream_.get()), "process %d on %s\n", getpid(), host_name().c_str()) < 0)
    throw std::system_error(errno, std::generic_category());
}

FolderLock::~FolderLock() { unlink(file_.c_str()); }

}  // namespace seam
