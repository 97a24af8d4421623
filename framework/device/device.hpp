// A GPU or a CPU thread, behind the little that the schedule needs: memory, queues, events and flags.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "seam/kernels/array_kernels.hpp"

namespace seam {

namespace mpi {
class Communicator;
}

/// Memory that releases itself.
using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

enum class Memory { device, host };

/// With this, another process on the machine can map a buffer.
struct Ticket {
  std::size_t bytes = 0;  // 0 if it cannot be lent
  std::array<char, 64> handle{};
};

/// The memory must outlive every mapping of it.
struct Loan {
  Buffer memory;
  Ticket ticket;
};

/// A counter by which queues of different devices and processes wait for each other. In host memory it works whatever
/// the state of the link between them, and the host can see how far each has come.
using Flag = std::int64_t;
using Flags = std::vector<Flag*>;

/// Launches kernels into the stream. It may be called later, so it owns what it needs.
using Work = std::function<void(Stream)>;

/// A base for objects that own a handle or a thread.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
  virtual ~Immovable() = default;
};

/// On the host's steady clock.
inline double host_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A point in a queue. As in CUDA, a wait is for the latest recording before it, and for nothing if there was none.
class Event : public Immovable {
 public:
  virtual void synchronize() const = 0;
  /// Both events are complete, and of one device.
  virtual double seconds_since(const Event& earlier) const = 0;
  /// Waits for it, and returns when it was on the host's clock: by default, now.
  virtual double await_host_time() const { return synchronize(), host_seconds(); }
};

/// Work that runs in order, while the caller goes on. Destroying a queue waits for it.
class Queue : public Immovable {
 public:
  virtual void run(Work work) = 0;
  virtual void record(Event& event) = 0;
  virtual void wait(const Event& event) = 0;
  virtual void synchronize() = 0;

  /// Sets the flags, once all that the queue has written can be seen everywhere.
  virtual void post(const Flags& flags, Flag value) = 0;
  /// Holds the queue until all are at least `value`. CUDA cannot see this wait, and may put the post behind it if both
  /// are on one GPU, so issue the post first.
  virtual void await(const Flags& flags, Flag value) = 0;

  /// Records a graph of what `issue` gives to this queue, and to others that wait for it and that it then waits for.
  /// Nothing runs until the result is run, as often as wanted. Each time, `*later` is added to the flags' values.
  virtual Work capture(const std::function<void()>& issue, const Flag* later) = 0;
};

enum class Priority { normal, high };

struct DeviceInfo {
  std::string label;  // "gpu 0" or "cpu 3"
  std::string model;
  int number = 0;         // as in the label; GPUs count in PCI order
  int cuda_ordinal = -1;  // -1 for a CPU thread
  std::string pci_address, uuid;
  int multiprocessors = 0;
  std::size_t shared_bytes = 0;  // the most that one block can have
  bool drives_display = false;
  std::string near_cpus;  // those of its NUMA node, as in "0-19,40-59"
  bool is_near = false;   // its rank may run on one of those
  std::string host;
  int rank = 0;
  bool is_remote = false;  // another rank drives it, and only its `info` and `free_bytes` are of use here
  std::shared_ptr<mpi::Communicator> communicator{};  // that reaches a remote one

  bool is_gpu() const { return cuda_ordinal >= 0; }
};

class Device : public Immovable {
 public:
  const DeviceInfo& info() const { return info_; }
  /// For whoever numbers the devices of a job.
  DeviceInfo& info() { return info_; }

  virtual std::size_t free_bytes() = 0;
  virtual const ArrayKernels& kernels() = 0;
  /// Makes it the calling thread's current device. Its own methods, and its queues', do that for themselves.
  virtual void make_current() = 0;
  /// Lets this device write to `other`'s memory directly, if it can.
  virtual bool enable_peer(Device& other) = 0;

  virtual Buffer allocate(std::size_t bytes) = 0;
  /// Host memory that the kernels and copies of every device can reach.
  virtual Buffer allocate_host(std::size_t bytes) = 0;
  /// Allocates for another process to `borrow`.
  virtual Loan lend(Memory memory, std::size_t bytes) = 0;
  /// Empty if it is refused.
  virtual Buffer borrow(Memory memory, const Ticket& ticket) = 0;

  virtual std::unique_ptr<Queue> make_queue(Priority priority) = 0;
  virtual std::unique_ptr<Event> make_event() = 0;

 protected:
  explicit Device(DeviceInfo info) : info_(std::move(info)) {}

 private:
  DeviceInfo info_;
};

/// Between the device's memory and any of the host's.
inline void copy_and_wait(Device& device, Queue& queue, void* to, const void* from, std::size_t bytes) {
  queue.synchronize();  // or a copy that CUDA must stage could hold up other threads' launches meanwhile
  queue.run([&](Stream stream) { device.kernels().copy_bytes(to, from, bytes, stream); });
  queue.synchronize();
}

inline Buffer copy_to(Device& device, Queue& queue, std::span<const std::byte> bytes) {
  Buffer buffer = device.allocate(bytes.size());
  copy_and_wait(device, queue, buffer.get(), bytes.data(), bytes.size());
  return buffer;
}

using Devices = std::vector<std::shared_ptr<Device>>;

std::shared_ptr<Device> make_cpu_device(int number);
/// Stands for another rank's device.
std::shared_ptr<Device> make_remote_device(DeviceInfo info, std::size_t free_bytes);
/// Stands for a device of a machine that is only planned for. Its kernels are loaded onto `like`.
std::shared_ptr<Device> make_supposed_device(DeviceInfo info, std::shared_ptr<Device> like);

struct GpuSearch {
  Devices gpus;  // in PCI order
  std::string why_none;
};

GpuSearch find_gpus();

}  // namespace seam
