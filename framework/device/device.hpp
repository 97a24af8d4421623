// A GPU or a CPU thread, behind the little that the schedule needs: memory, queues and events.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "seam/kernels/array_kernels.hpp"

namespace seam {

/// Memory that releases itself.
using Buffer = std::unique_ptr<std::byte, void (*)(std::byte*)>;

/// A base for objects that own a handle or a thread.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
  virtual ~Immovable() = default;
};

/// A point in a queue. As in CUDA, a wait is for the latest recording before it, and for nothing if there was none.
class Event : public Immovable {
 public:
  virtual void synchronize() const = 0;
  /// Both events are complete, and of one device.
  virtual double seconds_since(const Event& earlier) const = 0;
};

/// Work that runs in order, while the caller goes on. Destroying a queue waits for it.
class Queue : public Immovable {
 public:
  /// `work` launches kernels into the stream. It may be called later, so it owns what it needs.
  virtual void run(std::function<void(Stream)> work) = 0;
  virtual void record(Event& event) = 0;
  virtual void wait(const Event& event) = 0;
  virtual void synchronize() = 0;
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

  bool is_gpu() const { return cuda_ordinal >= 0; }
};

class Device : public Immovable {
 public:
  virtual const DeviceInfo& info() const = 0;
  virtual std::size_t free_bytes() = 0;
  virtual const ArrayKernels& kernels() = 0;
  /// Makes it the calling thread's current device. Its own methods, and its queues', do that for themselves.
  virtual void make_current() = 0;
  /// Lets this device write to `other`'s memory directly, if it can.
  virtual bool enable_peer(Device& other) = 0;

  virtual Buffer allocate(std::size_t bytes) = 0;
  /// Host memory that the kernels and copies of every device can reach.
  virtual Buffer allocate_host(std::size_t bytes) = 0;
  virtual std::unique_ptr<Queue> make_queue(Priority priority) = 0;
  virtual std::unique_ptr<Event> make_event() = 0;
};

using Devices = std::vector<std::shared_ptr<Device>>;

std::shared_ptr<Device> make_cpu_device(int number);

struct GpuSearch {
  Devices gpus;  // in PCI order
  std::string why_none;
};

GpuSearch find_gpus();

}  // namespace seam
