// One device's copy of the problem's scalars, and the state of the loop that it is in.
#pragma once

#include "seam/simulation/plan.hpp"

namespace seam {

/// All of its work goes to one queue.
class ScalarStore {
 public:
  static std::size_t bytes(const Problem& problem) {
    return sizeof(Header) + problem.scalars.size() * sizeof(ScalarCell);
  }

  ScalarStore(const Problem& problem, Device& device, Queue& queue);

  /// Sets all to 0.
  void clear();
  /// Starts anew with these values.
  void assign(const std::map<std::string, double>& values);

  ScalarCell* cell(std::string_view name) const;
  /// For kernels to look at; null if the problem has no loop that could stop.
  const std::int64_t* stop() const { return may_stop_ ? &header()->loop.stop : nullptr; }
  /// Of a chain's reductions, without a board.
  Settlement settlement(const Chain& chain) const;

  void run(const Update& update);
  /// Ends an iteration, and stops the loop if the condition holds.
  void check(const Condition& condition);

  /// These two wait for the queue. This one lets kernels run again, and counts iterations anew.
  LoopState take_loop_state();
  /// In the problem's order.
  std::vector<double> values();

 private:
  struct Header {
    LoopState loop;
    std::array<Word, max_reductions> turns;
  };

  Header* header() const { return reinterpret_cast<Header*>(memory_.get()); }
  ScalarCell* cells() const { return reinterpret_cast<ScalarCell*>(header() + 1); }
  void clear(std::size_t first_bytes);

  const Problem& problem_;
  Device& device_;
  const ArrayKernels& kernels_;
  Queue& queue_;
  Buffer memory_;
  bool may_stop_;
};

}  // namespace seam
