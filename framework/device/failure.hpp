// How a job goes wrong.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace seam {

/// The input or the flags are wrong, as opposed to a run that failed.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Failure {
  int status = 1;  // to exit with
  std::string message;
  std::int64_t order = 0;  // of several at once, the lowest is taken for the cause of the others

  static Failure from(const std::exception& error) {
    return {dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1, error.what()};
  }
};

}  // namespace seam
