// Work that may hang, in a process that can be left behind.
#pragma once

#include <functional>
#include <string>

namespace seam {

using LineSink = std::function<void(const std::string&)>;

enum class Ending { done, hung, died };

/// Runs `work` in a child process and has `take` see each line that it says. It has hung if it says nothing for
/// `seconds`. What it throws is thrown here. This process may not have used CUDA, which does not survive a fork.
Ending run_in_child(const std::function<void(const LineSink& say)>& work, const LineSink& take, double seconds);

}  // namespace seam
