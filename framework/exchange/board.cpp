#include "seam/exchange/board.hpp"

#include <cstring>

namespace seam {

ReductionBoard::ReductionBoard(Fabric& fabric) : fabric_(fabric), devices_(static_cast<int>(fabric.devices().size())) {
  const Ranks& ranks = fabric.ranks();
  Device& own = fabric.device(fabric.local().front());
  const std::size_t bytes = devices_ * (sizeof(Published) + 2 * sizeof(Shares));
  const auto is_near = [&](const auto& device) { return device->info().host == own.info().host; };
  if (ranks.are_several() && std::ranges::all_of(fabric.devices(), is_near)) {
    Loan loan = ranks.is_first() ? own.lend(Memory::host, bytes) : Loan{};
    const Ticket ticket = ranks.gather(std::vector{loan.ticket}).front();
    if (ticket.bytes > 0) memory_ = ranks.is_first() ? std::move(loan.memory) : own.borrow(Memory::host, ticket);
  }
  needs_host_ = ranks.are_several() && ranks.least(memory_ ? 1 : 0) == 0;
  const bool is_shared = ranks.are_several() && !needs_host_;
  if (!is_shared) memory_ = own.allocate_host(bytes);
  if (!is_shared || ranks.is_first()) std::memset(memory_.get(), 0, bytes);
  ranks.meet();
}

// As with routes, borrowed memory is handed back before its owner frees it.
ReductionBoard::~ReductionBoard() {
  if (!fabric_.ranks().is_first()) memory_.reset();
  if (std::uncaught_exceptions() == 0) fabric_.ranks().meet();
}

void ReductionBoard::settle(int device, Queue& queue, Settlement task, Flag round) {
  const auto run = [&](Settlement::Half half) {
    task.half = half;
    queue.run([&kernels = fabric_.device(device).kernels(), task](Stream stream) { kernels.settle(task, stream); });
  };
  if (devices_ == 1) return run(Settlement::Half::alone);
  task.board = shares(), task.device = device, task.devices = devices_;
  run(Settlement::Half::publish);
  if (needs_host_) {
    queue.synchronize();
    carry_by_mpi(device);
  } else {
    Flags others;
    for (int other = 0; other < devices_; ++other)
      if (other != device) others.push_back(&published()[other].round);
    queue.post({&published()[device].round}, round);
    fabric_.crew().meet();  // a wait is issued only after its post
    queue.await(others, round);
  }
  run(Settlement::Half::merge);
}

void ReductionBoard::carry_by_mpi(int device) {
  struct Entry {
    int place;
    Shares shares;
  };
  fabric_.crew().meet();
  if (device == fabric_.local().front()) {
    std::vector<Entry> own;
    for (const int local : fabric_.local())
      for (const int place : {local, devices_ + local}) own.push_back({place, shares()[place]});
    for (const Entry& entry : fabric_.ranks().gather(own)) shares()[entry.place] = entry.shares;
  }
  fabric_.crew().meet();
}

}  // namespace seam
