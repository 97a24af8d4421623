#include "seam/apps/claim.hpp"

#include <fmt/ranges.h>

#include "seam/io/files.hpp"
#include "seam/simulation/physics.hpp"

namespace seam {
namespace {

namespace fs = std::filesystem;

/// Looks through an earlier run's files.
class Resumption {
 public:
  Resumption(const Job& job, const std::string& physics, Holdings& holdings, std::vector<std::string>& notes)
      : job_(job), physics_(physics), holdings_(holdings), notes_(notes) {}

  void find_checkpoint() {
    const Folder& folder = holdings_.folder;
    std::vector<std::string> damaged;
    for (const Milestone& milestone : folder.checkpoints()) {
      const fs::path file = folder.checkpoint(milestone);
      if (is_sealed(file)) {
        refuse_unless_continued(file, read_header(file));
        holdings_.checkpoint = milestone;
        notes_.push_back(fmt::format("resuming from step {}, in {}", milestone.step, file.string()));
        return;
      }
      damaged.push_back(file);
      notes_.push_back(fmt::format("{} is damaged or unreadable, and is passed over", file.string()));
    }
    if (!damaged.empty() && !job_.request.overwrite)
      origin_.refuse(
          fmt::format("every checkpoint is damaged or unreadable: {}; restore one, or add --overwrite to start afresh",
                      fmt::join(damaged, ", ")));
    notes_.push_back(fmt::format("{} has no checkpoint yet, so the run starts afresh", folder.path.string()));
  }

  /// The run writes those after its checkpoint again, so they must be its own too.
  void adopt_other_files() {
    const Folder& folder = holdings_.folder;
    for (const fs::path& file : folder.results()) {
      const bool is_snapshot = file.filename().string().starts_with("snapshot_");
      const std::optional<FileHeader> header =
          is_snapshot || file == folder.time_series() ? header_of(file) : std::nullopt;
      if (!header) continue;
      refuse_unless_continued(file, *header);
      if (is_snapshot && holdings_.checkpoint && header->step <= holdings_.checkpoint->step)
        holdings_.snapshots[header->step] = {file.filename(), header->time, header->datasets};
    }
  }

 private:
  std::optional<FileHeader> header_of(const fs::path& file) try {
    return read_header(file);
  } catch (const std::runtime_error& error) {
    notes_.push_back(fmt::format("{} cannot be read, and is left out: {}", file.string(), error.what()));
    return std::nullopt;
  }

  void refuse_unless_continued(const fs::path& file, const FileHeader& header) const {
    const Problem& problem = job_.plan.problem;
    if (header.version > format_version)
      origin_.refuse(fmt::format("{} has format {}, and this Seam reads up to {}; use a later one", file.string(),
                                 header.version, format_version));
    if (const std::string changes = changes_in_physics(header.physics, physics_); !changes.empty())
      origin_.refuse(fmt::format(
          "the input has changed since {} was written: {}. Change it back, or start a new run with another --output",
          file.string(), changes));
    if (header.step > problem.steps || header.time > problem.end_time)
      origin_.refuse(
          fmt::format("{} is at step {} and time {:g}, past this input's end; ask for more, or start a new run with "
                      "another --output",
                      file.string(), header.step, header.time));
  }

  const Job& job_;
  const std::string& physics_;
  Holdings& holdings_;
  std::vector<std::string>& notes_;
  Origin origin_{"--resume"};
};

Holdings locked(const fs::path& path) {
  Holdings holdings{{path}};
  holdings.lock = std::make_unique<FolderLock>(holdings.folder);
  holdings.has_stale_files = !holdings.folder.results().empty();
  return holdings;
}

}  // namespace

Holdings claim_folder(const Job& job, const std::string& physics, std::vector<std::string>& notes) {
  const std::string path = job.output.directory;
  const Origin origin = job.input["output"]["directory"].origin();
  Holdings holdings;
  try {
    holdings = locked(path);
  } catch (const FolderLock::Taken& holder) {
    origin.refuse(fmt::format("{} is in use by another run ({}); choose another with --output", path, holder.what()));
  } catch (const std::system_error& error) {
    origin.refuse(fmt::format("cannot write to {}: {}; choose another with --output", path, error.code().message()));
  }
  if (job.request.resume) {
    Resumption resumption(job, physics, holdings, notes);
    resumption.find_checkpoint();
    if (!holdings.checkpoint && job.request.overwrite) return holdings;
    resumption.adopt_other_files();
    holdings.has_stale_files = false;
  }
  if (holdings.has_stale_files && !job.request.overwrite)
    origin.refuse(
        fmt::format("{} holds an earlier run; add --resume or --overwrite, or choose another with --output", path));
  return holdings;
}

void check_spare_folder(const Job& job) {
  check_writable(Folder{job.output.directory}.checkpoint({}), job.input["output"]["directory"].origin());
}

Holdings claim_spare_folder(const Job& job) {
  const fs::path& wanted = job.output.directory;
  for (int number = 1;; ++number) {
    const fs::path path = number == 1 ? wanted : wanted / fmt::format("run-{}", number);
    try {
      Holdings holdings = locked(path);
      if (!holdings.has_stale_files || (number == 1 && job.request.overwrite)) return holdings;
    } catch (const FolderLock::Taken&) {
      continue;
    }
  }
}

}  // namespace seam
