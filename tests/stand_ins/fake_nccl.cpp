// As strict as NCCL: one rank a GPU, no tags, matching by order, and a call or a group blocks until all of it is met.
#include <nccl.h>

#include <chrono>
#include <cstring>
#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace {

struct Call {
  void* data;
  std::size_t bytes;
  std::promise<ncclResult_t> met;
};

struct World {
  struct Channel {
    std::deque<Call> sends, receives;
  };
  std::mutex mutex;
  std::map<std::pair<int, int>, Channel> channels;
};

thread_local bool in_group = false;
thread_local std::vector<std::future<ncclResult_t>> unmet;

ncclResult_t await_calls() {
  for (auto& call : std::exchange(unmet, {}))
    if (call.wait_for(std::chrono::minutes(1)) != std::future_status::ready || call.get() != ncclSuccess)
      return ncclInvalidUsage;
  return ncclSuccess;
}

ncclResult_t post(World& world, int from, int to, bool is_send, Call call) {
  unmet.push_back(call.met.get_future());
  {
    const std::lock_guard lock(world.mutex);
    auto& [sends, receives] = world.channels[{from, to}];
    (is_send ? sends : receives).push_back(std::move(call));
    if (!sends.empty() && !receives.empty()) {
      const bool agree = sends.front().bytes == receives.front().bytes;
      if (agree) std::memcpy(receives.front().data, sends.front().data, sends.front().bytes);
      for (auto* calls : {&sends, &receives}) {
        calls->front().met.set_value(agree ? ncclSuccess : ncclInvalidUsage);
        calls->pop_front();
      }
    }
  }
  return in_group ? ncclSuccess : await_calls();
}

}  // namespace

struct ncclComm {
  std::shared_ptr<World> world;
  int number;
};

const char* ncclGetErrorString(ncclResult_t /*result*/) { return "a GPU twice, a call never met, or unequal sizes"; }

ncclResult_t ncclCommInitAll(ncclComm_t* ranks, int count, const int* gpus) {
  if (std::ssize(std::set(gpus, gpus + count)) != count) return ncclInvalidUsage;
  const auto world = std::make_shared<World>();
  for (int i = 0; i < count; ++i) ranks[i] = new ncclComm{world, i};
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t rank) {
  delete rank;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  in_group = true;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  in_group = false;
  return await_calls();
}

ncclResult_t ncclSend(const void* data, std::size_t count, ncclDataType_t /*type*/, int peer, ncclComm_t rank,
                      cudaStream_t /*stream*/) {
  return post(*rank->world, rank->number, peer, true, {const_cast<void*>(data), count, {}});
}

ncclResult_t ncclRecv(void* data, std::size_t count, ncclDataType_t /*type*/, int peer, ncclComm_t rank,
                      cudaStream_t /*stream*/) {
  return post(*rank->world, peer, rank->number, false, {data, count, {}});
}
