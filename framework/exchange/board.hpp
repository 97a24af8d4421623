// Where the devices' shares of a reduction meet. On one machine that is host memory which all of them reach, and their
// queues wait for each other there, so no host thread does. Between machines MPI carries the shares.
#pragma once

#include "seam/exchange/fabric.hpp"

namespace seam {

class ReductionBoard : Immovable {
 public:
  /// All ranks make and destroy it together.
  explicit ReductionBoard(Fabric& fabric);
  ~ReductionBoard() override;

  bool needs_host() const { return needs_host_; }

  /// Once `queue` has come this far, the cells of `task` hold their values. All devices call it together, with one
  /// `round`, which grows from call to call.
  void settle(int device, Queue& queue, Settlement task, Flag round);

 private:
  /// Each on a cache line of its own.
  struct alignas(64) Published {
    Flag round;
  };

  Published* published() const { return reinterpret_cast<Published*>(memory_.get()); }
  Shares* shares() const { return reinterpret_cast<Shares*>(published() + devices_); }
  void carry_by_mpi(int device);

  Fabric& fabric_;
  int devices_;
  Buffer memory_;
  bool needs_host_ = false;
};

}  // namespace seam
