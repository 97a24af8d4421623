#include "seam/device/shared_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

namespace seam {
namespace {

struct Whereabouts {
  pid_t process;
  int file;
  dev_t device;  // with the inode, tells the file from another that those two numbers may mean to the borrower
  ino_t inode;
};

/// Takes over `file`.
Buffer map(int file, std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) return close(file), nullptr;  // NOLINT(*-int-to-ptr)
  return {static_cast<std::byte*>(memory), [=](std::byte* mapped) { munmap(mapped, bytes), close(file); }};
}

}  // namespace

Loan lend_host_memory(std::size_t bytes) {
  const int file = memfd_create("seam", MFD_CLOEXEC);
  Loan loan{map(file, bytes), {bytes}};
  struct stat status {};
  if (!loan.memory || ftruncate(file, static_cast<off_t>(bytes)) != 0 || fstat(file, &status) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make shared memory");
  const Whereabouts whereabouts{getpid(), file, status.st_dev, status.st_ino};
  std::memcpy(loan.ticket.handle.data(), &whereabouts, sizeof whereabouts);
  return loan;
}

Buffer borrow_host_memory(const Ticket& ticket) {
  Whereabouts lent{};
  std::memcpy(&lent, ticket.handle.data(), sizeof lent);
  const std::string path = fmt::format("/proc/{}/fd/{}", lent.process, lent.file);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || status.st_dev != lent.device || status.st_ino != lent.inode) return nullptr;
  return map(open(path.c_str(), O_RDWR | O_CLOEXEC), ticket.bytes);
}

}  // namespace seam
