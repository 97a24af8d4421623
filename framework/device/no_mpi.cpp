#include <stdexcept>

#include "seam/device/mpi.hpp"

namespace seam::mpi {
namespace {

[[noreturn]] void missing() { throw std::logic_error("this build has no MPI"); }

}  // namespace

bool is_built_in() { return false; }
Place start() { missing(); }
std::vector<std::string> all_gather(std::string_view /*own*/) { missing(); }
void transfer(std::span<const Letter> /*sends*/, std::span<const Letter> /*receives*/) { missing(); }
void notify(int /*rank*/, std::string_view /*notice*/) { missing(); }
std::optional<std::string> next_notice() { missing(); }

}  // namespace seam::mpi
