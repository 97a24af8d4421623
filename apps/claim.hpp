// Takes a folder for a run, and decides what becomes of the files in it. Only rank 0 does this.
#pragma once

#include "seam/apps/job.hpp"
#include "seam/io/results.hpp"

namespace seam {

/// Refuses a folder that cannot be written to, is in use, or has results that the flags do not let it replace or
/// resume. Adds to `notes` where a resumed run starts.
Holdings claim_folder(const Job& job, const std::string& physics, std::vector<std::string>& notes);

/// A run that plans no files takes no folder until it needs a checkpoint. This checks that it could make one.
void check_spare_folder(const Job& job);
/// Its own folder or, if that is taken, a numbered one within it.
Holdings claim_spare_folder(const Job& job);

}  // namespace seam
