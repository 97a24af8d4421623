// The split, the exchange and the ledger alone, for a code that keeps its own arrays and loop. Each rank has one part,
// and all make the same calls in the same order. Link `Seam::halo`.
#pragma once

#include "seam/device/ranks.hpp"
#include "seam/timing/ledger.hpp"
#include "seam/transport/transport.hpp"

namespace seam {

struct HaloSettings {
  std::vector<int> cells;  // of the whole grid, along two or three axes; the first is contiguous
  int ghosts = 1;          // on each side, with edges and corners
  std::array<bool, 3> periodic{};
  Precision precision = Precision::f64;
  int arrays = 1;                  // the most in one exchange
  Memory memory = Memory::device;  // that of the current GPU, or the host's
  Stream stream = nullptr;         // the `cudaStream_t` that the code's kernels go to
  std::vector<int> split{};        // parts along each axis; else the fastest by the cost model
  std::optional<TransportKind> transport{};
  double timeout = 60;  // seconds after which a silent link ends the job
};

class Halo : Immovable {
 public:
  /// Splits the grid and tries the links.
  explicit Halo(const HaloSettings& settings, const Ranks& ranks = {});
  ~Halo() override;

  /// This rank's cells, in global indices.
  Box box() const;
  /// Of an array that holds them and their ghosts with no gaps.
  Layout layout() const;
  /// The cells that need no ghost of a neighbour's, which may be none, and the others.
  Box interior() const;
  std::vector<Box> shell() const { return difference(box(), interior()); }
  /// A line for each link that is not as it should be.
  const std::vector<std::string>& notes() const;

  /// Sends what the stream's work so far leaves in the arrays. Until `finish`, they may be read within `box` and not
  /// written. Each has `layout()`.
  template <class... Reals>
  void start(Reals*... arrays) {
    start({Array{reinterpret_cast<std::byte*>(arrays), layout(), precision_of<Reals>}...});
  }
  /// Likewise, for arrays whose layouts, such as padded ones, cover `layout().box`.
  void start(const std::vector<Array>& arrays);
  /// The stream's later work finds the ghosts filled, but for those beyond walls.
  void finish();

  /// By rank, from the first `start` on. The code's own time counts as compute. Waits for the stream.
  std::vector<Ledger> ledgers();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace seam
