#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "seam/device/device.hpp"
#include "seam/kernels/cuda/check.hpp"

namespace seam {
namespace {

void set_device(int ordinal) { check(cudaSetDevice(ordinal), "selecting a GPU"); }

struct CudaEvent final : Event {
  cudaEvent_t handle = nullptr;

  CudaEvent() { check(cudaEventCreate(&handle), "creating an event"); }
  ~CudaEvent() override { cudaEventDestroy(handle); }

  void synchronize() const override { check(cudaEventSynchronize(handle), "running kernels"); }
  double seconds_since(const Event& earlier) const override {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, dynamic_cast<const CudaEvent&>(earlier).handle, handle),
          "reading a timer");
    return milliseconds * 1e-3;
  }
};

class CudaQueue final : public Queue {
 public:
  CudaQueue(int ordinal, Priority priority) : ordinal_(ordinal) {
    int lowest = 0;
    int highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for stream priorities");
    check(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, priority == Priority::high ? highest : lowest),
          "creating a stream");
  }
  ~CudaQueue() override { cudaStreamSynchronize(stream_), cudaStreamDestroy(stream_); }

  void run(std::function<void(Stream)> work) override { work(stream()); }
  void record(Event& event) override {
    check(cudaEventRecord(dynamic_cast<CudaEvent&>(event).handle, stream()), "recording an event");
  }
  void wait(const Event& event) override {
    check(cudaStreamWaitEvent(stream(), dynamic_cast<const CudaEvent&>(event).handle), "waiting for an event");
  }
  void synchronize() override { check(cudaStreamSynchronize(stream()), "running kernels"); }

 private:
  /// Launches go to the calling thread's current GPU, so the stream is never used without selecting its own.
  cudaStream_t stream() const {
    set_device(ordinal_);
    return stream_;
  }

  int ordinal_;
  cudaStream_t stream_ = nullptr;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(DeviceInfo info) : info_(std::move(info)) {}

  const DeviceInfo& info() const override { return info_; }
  void make_current() override { set_device(info_.cuda_ordinal); }

  std::size_t free_bytes() override {
    make_current();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for a GPU's free memory");
    return free;
  }

  const ArrayKernels& kernels() override {
    make_current();
    return load_cuda_array_kernels();
  }

  bool enable_peer(Device& other) override {
    const int peer = other.info().cuda_ordinal;
    if (peer == info_.cuda_ordinal) return true;
    make_current();
    // Access that is advertised can still be refused, so only the attempt tells.
    const cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
    static_cast<void>(cudaGetLastError());
    return status == cudaSuccess || status == cudaErrorPeerAccessAlreadyEnabled;
  }

  Buffer allocate(std::size_t bytes) override {
    make_current();
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocating GPU memory");
    return {static_cast<std::byte*>(memory), [](std::byte* used) { cudaFree(used); }};
  }

  Buffer allocate_host(std::size_t bytes) override {
    make_current();
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped), "pinning host memory");
    return {static_cast<std::byte*>(memory), [](std::byte* used) { cudaFreeHost(used); }};
  }

  std::unique_ptr<Queue> make_queue(Priority priority) override {
    make_current();
    return std::make_unique<CudaQueue>(info_.cuda_ordinal, priority);
  }

  std::unique_ptr<Event> make_event() override {
    make_current();
    return std::make_unique<CudaEvent>();
  }

 private:
  DeviceInfo info_;
};

DeviceInfo describe(int ordinal) {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, ordinal), "asking for a GPU's properties");
  DeviceInfo info;
  info.model = gpu.name;
  info.cuda_ordinal = ordinal;
  info.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.0", gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID);
  const auto id = [&](int first, int count) {
    return fmt::format("{:02x}", fmt::join(std::as_bytes(std::span(gpu.uuid.bytes)).subspan(first, count), ""));
  };
  info.uuid = fmt::format("GPU-{}-{}-{}-{}-{}", id(0, 4), id(4, 2), id(6, 2), id(8, 2), id(10, 6));
  info.multiprocessors = gpu.multiProcessorCount;
  info.shared_bytes = gpu.sharedMemPerBlockOptin;
  return info;
}

}  // namespace

GpuSearch find_gpus() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess)
    return {{},
            status == cudaErrorInsufficientDriver
                ? fmt::format("no NVIDIA driver for CUDA {} was found", CUDART_VERSION / 1000)
                : cudaGetErrorString(status)};

  std::vector<DeviceInfo> infos(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) infos[ordinal] = describe(ordinal);
  std::stable_sort(infos.begin(), infos.end(), [](auto& a, auto& b) { return a.pci_address < b.pci_address; });
  GpuSearch search;
  for (DeviceInfo& info : infos) {
    info.number = static_cast<int>(search.gpus.size());
    info.label = fmt::format("gpu {}", info.number);
    search.gpus.push_back(std::make_shared<CudaDevice>(info));
  }
  return search;
}

}  // namespace seam
