#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <span>

#include "seam/device/cuda_queue.hpp"
#include "seam/device/host.hpp"
#include "seam/device/shared_memory.hpp"
#include "seam/kernels/cuda/check.hpp"

namespace seam {
namespace {

/// For calls whose refusal is an answer.
bool succeeds(cudaError_t status) {
  static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

/// Pins memory that is mapped already. Empty if CUDA refuses, or would give it another address.
Buffer pin(Buffer memory, std::size_t bytes) {
  void* seen = nullptr;
  if (!memory || !succeeds(cudaHostRegister(memory.get(), bytes, cudaHostRegisterPortable | cudaHostRegisterMapped)))
    return nullptr;
  Buffer pinned(memory.get(),
                [unmap = memory.get_deleter()](std::byte* used) { cudaHostUnregister(used), unmap(used); });
  const void* address = memory.release();
  return succeeds(cudaHostGetDevicePointer(&seen, pinned.get(), 0)) && seen == address ? std::move(pinned) : nullptr;
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(DeviceInfo info) : Device(std::move(info)) {}

  void make_current() override { select_gpu(info().cuda_ordinal); }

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
    if (peer == info().cuda_ordinal) return true;
    make_current();
    // Access that is advertised can still be refused, so only the attempt tells.
    const cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
    return succeeds(status) || status == cudaErrorPeerAccessAlreadyEnabled;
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
    const OnCpus near(info().near_cpus);
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped), "pinning host memory");
    return {static_cast<std::byte*>(memory), [](std::byte* used) { cudaFreeHost(used); }};
  }

  Loan lend(Memory memory, std::size_t bytes) override {
    if (memory == Memory::host) {
      make_current();
      const OnCpus near(info().near_cpus);
      Loan loan = lend_host_memory(bytes);
      loan.memory = pin(std::move(loan.memory), bytes);
      return loan.memory ? std::move(loan) : Loan{allocate_host(bytes), {}};
    }
    // A smaller buffer would share its block, and so its handle, with others.
    Loan loan{allocate(round_up<std::size_t>(bytes, 2 << 20)), {}};
    if (cudaIpcMemHandle_t handle{}; succeeds(cudaIpcGetMemHandle(&handle, loan.memory.get())))
      loan.ticket = {bytes, std::bit_cast<decltype(Ticket::handle)>(handle)};
    return loan;
  }

  Buffer borrow(Memory memory, const Ticket& ticket) override {
    make_current();
    if (memory == Memory::host) return pin(borrow_host_memory(ticket), ticket.bytes);
    void* mapped = nullptr;
    const auto handle = std::bit_cast<cudaIpcMemHandle_t>(ticket.handle);
    if (!succeeds(cudaIpcOpenMemHandle(&mapped, handle, cudaIpcMemLazyEnablePeerAccess))) return nullptr;
    return {static_cast<std::byte*>(mapped),
            [ordinal = info().cuda_ordinal](std::byte* used) { cudaSetDevice(ordinal), cudaIpcCloseMemHandle(used); }};
  }

  std::unique_ptr<Queue> make_queue(Priority priority) override {
    return make_cuda_queue(info().cuda_ordinal, priority);
  }
  std::unique_ptr<Event> make_event() override { return make_cuda_event(info().cuda_ordinal); }
};

DeviceInfo describe(int ordinal) {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, ordinal), "asking for a GPU's properties");
  DeviceInfo info;
  info.model = gpu.name;
  info.cuda_ordinal = ordinal;
  info.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.0", gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID);
  const auto bytes = std::bit_cast<std::array<std::uint8_t, 16>>(gpu.uuid);
  const auto id = [&](int first, int count) {
    return fmt::format("{:02x}", fmt::join(std::span(bytes).subspan(first, count), ""));
  };
  info.uuid = fmt::format("GPU-{}-{}-{}-{}-{}", id(0, 4), id(4, 2), id(6, 2), id(8, 2), id(10, 6));
  info.multiprocessors = gpu.multiProcessorCount;
  info.shared_bytes = gpu.sharedMemPerBlockOptin;
  int has_time_limit = 0;  // which the driver sets for a card with a display
  check(cudaDeviceGetAttribute(&has_time_limit, cudaDevAttrKernelExecTimeout, ordinal),
        "asking for a GPU's properties");
  info.drives_display = has_time_limit != 0;
  std::ifstream("/sys/bus/pci/devices/" + info.pci_address + "/local_cpulist") >> info.near_cpus;
  info.is_near = !host_cpus_in(info.near_cpus).empty();
  info.host = host_name();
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
