#include "seam/device/cuda_queue.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <optional>

#include "seam/device/guest.hpp"
#include "seam/kernels/cuda/check.hpp"
#include "seam/kernels/cuda/flags.hpp"

namespace seam {
namespace {

/// The driver is not linked, so that the program also starts where there is none. Then this gives null.
template <class Function>
Function* from_driver(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

void run_memory_operations(cudaStream_t stream, std::vector<CUstreamBatchMemOpParams> operations) {
  static auto* const call = from_driver<decltype(cuStreamBatchMemOp)>("cuStreamBatchMemOp_v2");
  constexpr std::size_t most = 255;
  for (std::size_t at = 0; at < operations.size(); at += most)
    check(static_cast<cudaError_t>(call(stream, std::min(most, operations.size() - at), &operations[at], 0)),
          "signalling in a stream");
}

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

/// The stream itself posts and awaits flags, which takes no multiprocessor from the interior. In a graph that costs
/// 20 microseconds a time and freezes the value, so there a kernel does it, one for all the flags in a row.
class CudaQueue final : public Queue {
 public:
  CudaQueue(int ordinal, Priority priority) : ordinal_(ordinal) {
    int lowest = 0;
    int highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for stream priorities");
    check(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, priority == Priority::high ? highest : lowest),
          "creating a stream");
  }
  CudaQueue(int ordinal, cudaStream_t borrowed) : ordinal_(ordinal), stream_(borrowed), is_borrowed_(true) {}
  ~CudaQueue() override {
    if (!is_borrowed_) cudaStreamSynchronize(stream_), cudaStreamDestroy(stream_);
  }

  void run(Work work) override { work(stream()); }
  void record(Event& event) override {
    check(cudaEventRecord(dynamic_cast<CudaEvent&>(event).handle, stream()), "recording an event");
  }
  void wait(const Event& event) override {
    check(cudaStreamWaitEvent(stream(), dynamic_cast<const CudaEvent&>(event).handle), "waiting for an event");
  }
  void synchronize() override { check(cudaStreamSynchronize(stream()), "running kernels"); }

  void post(const Flags& flags, Flag value) override {
    if (!held_) return operate(flags, value, CU_STREAM_MEM_OP_WRITE_VALUE_64);
    for (Flag* flag : flags) {
      if (held_->count > held_->posts || held_->is_full()) stream();
      held_->entries[held_->count++] = {flag, value};
      ++held_->posts;
    }
  }

  void await(const Flags& flags, Flag value) override {
    if (!held_) return operate(flags, value, CU_STREAM_MEM_OP_WAIT_VALUE_64);
    for (Flag* flag : flags) {
      if (held_->is_full()) stream();
      held_->entries[held_->count++] = {flag, value};
    }
  }

  Work capture(const std::function<void()>& issue, const Flag* later) override {
    load_flags_kernel();
    check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal), "starting a graph");
    held_ = FlagBatch{later};
    std::exception_ptr failure;
    try {
      issue();
      stream();
    } catch (...) {
      failure = std::current_exception();
    }
    held_.reset();
    cudaGraph_t graph = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream_, &graph);
    const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(graph, cudaGraphDestroy);
    if (failure) std::rethrow_exception(failure);
    check(status, "recording a graph");

    cudaGraphExec_t handle = nullptr;
    check(cudaGraphInstantiate(&handle, graph, cudaGraphInstantiateFlagUseNodePriority), "building a graph");
    const std::shared_ptr<CUgraphExec_st> built(handle, cudaGraphExecDestroy);
    check(cudaGraphUpload(handle, stream_), "uploading a graph");
    return [built](Stream stream) {
      check(cudaGraphLaunch(built.get(), static_cast<cudaStream_t>(stream)), "launching a graph");
    };
  }

 private:
  /// Readies the stream for more work. Launches go to the calling thread's current GPU, so that is selected first.
  cudaStream_t stream() {
    select_gpu(ordinal_);
    if (held_ && held_->count > 0) launch_flags_kernel(std::exchange(*held_, {held_->later}), stream_);
    return stream_;
  }

  /// The defaults are the ones wanted: a write follows a fence over the whole system, and a wait is for "at least".
  void operate(const Flags& flags, Flag value, CUstreamBatchMemOpType type) {
    std::vector<CUstreamBatchMemOpParams> operations(flags.size());
    for (std::size_t i = 0; i < flags.size(); ++i) {
      const auto fill = [&](auto& operation) {
        operation.operation = type, operation.address = reinterpret_cast<CUdeviceptr>(flags[i]);
        operation.value64 = value;
      };
      type == CU_STREAM_MEM_OP_WAIT_VALUE_64 ? fill(operations[i].waitValue) : fill(operations[i].writeValue);
    }
    run_memory_operations(stream(), std::move(operations));
  }

  int ordinal_;
  cudaStream_t stream_ = nullptr;
  bool is_borrowed_ = false;
  std::optional<FlagBatch> held_;  // while a graph is recorded: the flags that await their kernel
};

}  // namespace

void select_gpu(int ordinal) { check(cudaSetDevice(ordinal), "selecting a GPU"); }

std::unique_ptr<Queue> make_cuda_queue(int ordinal, Priority priority) {
  select_gpu(ordinal);
  return std::make_unique<CudaQueue>(ordinal, priority);
}

std::unique_ptr<Event> make_cuda_event(int ordinal) {
  select_gpu(ordinal);
  return std::make_unique<CudaEvent>();
}

int current_gpu() {
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "asking for the current GPU");
  return ordinal;
}

// By context, since selecting GPU 0 again for a thread that had chosen none would take memory there.
std::shared_ptr<void> keep_current_gpu() {
  static auto* const get = from_driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  static auto* const set = from_driver<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  if (get == nullptr) return nullptr;
  CUcontext context = nullptr;
  get(&context);  // which fails, and leaves none, if CUDA has not started
  return {context, set};
}

std::unique_ptr<Queue> borrow_stream(int ordinal, Stream stream) {
  return std::make_unique<CudaQueue>(ordinal, static_cast<cudaStream_t>(stream));
}

}  // namespace seam
