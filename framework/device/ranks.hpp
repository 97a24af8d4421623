// The processes that work on something together.
#pragma once

#include <algorithm>
#include <type_traits>

#include "seam/device/device.hpp"
#include "seam/device/mpi.hpp"

namespace seam {

/// All ranks make the same calls in the same order. For a process that is alone, none of them needs MPI.
class Ranks {
 public:
  /// This process alone.
  Ranks() = default;
  explicit Ranks(std::shared_ptr<mpi::Communicator> communicator) : communicator_(std::move(communicator)) {}
  /// All that mpirun or srun started.
  static Ranks launched() { return Ranks(mpi::world()); }
  /// Those that hold these devices: this one, or all.
  static Ranks holding(const Devices& devices) {
    for (const auto& device : devices)
      if (device->info().is_remote) return Ranks(device->info().communicator);
    return {};
  }

  /// Null for a process that is alone.
  const std::shared_ptr<mpi::Communicator>& communicator() const { return communicator_; }
  int own() const { return communicator_ ? communicator_->rank() : 0; }
  int count() const { return communicator_ ? communicator_->count() : 1; }
  bool is_first() const { return own() == 0; }
  bool are_several() const { return count() > 1; }

  /// Each rank's text.
  std::vector<std::string> gather_text(std::string_view own) const {
    return are_several() ? communicator_->all_gather(own) : std::vector{std::string(own)};
  }

  /// All ranks' values, one rank's after the other's.
  template <class Value>
  std::vector<Value> gather(const std::vector<Value>& own) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    std::string bytes;
    for (const auto& text : gather_text({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Value)}))
      bytes += text;
    std::vector<Value> all(bytes.size() / sizeof(Value));
    bytes.copy(reinterpret_cast<char*>(all.data()), bytes.size());
    return all;
  }

  /// Adds up lists of one length, entry by entry.
  template <class Value>
  std::vector<Value> sum(const std::vector<Value>& own) const {
    std::vector<Value> all = gather(own);
    for (std::size_t i = own.size(); i < all.size(); ++i) all[i % own.size()] += all[i];
    all.resize(own.size());
    return all;
  }

  template <class Value>
  Value least(Value own) const {
    return std::ranges::min(gather(std::vector{own}));
  }
  template <class Value>
  Value greatest(Value own) const {
    return std::ranges::max(gather(std::vector{own}));
  }

  void meet() const {
    if (are_several()) communicator_->meet();
  }

 private:
  std::shared_ptr<mpi::Communicator> communicator_;
};

}  // namespace seam
