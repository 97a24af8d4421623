// As strict as NCCL: no tags, matching by order, and a call or a group blocks until all of it is met. What goes to
// another process goes by MPI.
#include <nccl.h>

#include <chrono>
#include <cstring>
#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "seam/device/ranks.hpp"

namespace {

constexpr int unique_id = 4711;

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
  std::size_t count = 0;
  std::vector<int> own;          // the ranks of this process
  std::map<int, int> processes;  // of the other ranks
};

thread_local bool in_group = false;
thread_local std::vector<std::future<ncclResult_t>> unmet;
thread_local std::vector<seam::mpi::Letter> far_sends, far_receives;
thread_local std::shared_ptr<World> starting;

ncclResult_t await_calls() {
  if (!far_sends.empty() || !far_receives.empty())
    seam::mpi::world()->transfer(std::exchange(far_sends, {}), std::exchange(far_receives, {}));
  for (auto& call : std::exchange(unmet, {}))
    if (call.wait_for(std::chrono::minutes(1)) != std::future_status::ready || call.get() != ncclSuccess)
      return ncclInvalidUsage;
  return ncclSuccess;
}

ncclResult_t post(World& world, int from, int to, bool is_send, Call call) {
  if (const auto far = world.processes.find(is_send ? to : from); far != world.processes.end()) {
    const int tag = 20000 + 100 * from + to;
    (is_send ? far_sends : far_receives)
        .push_back({far->second, tag, {static_cast<std::byte*>(call.data), call.bytes}});
  } else {
    unmet.push_back(call.met.get_future());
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

void find_other_processes(World& world) {
  if (world.own.size() == world.count) return;
  const seam::Ranks ranks = seam::Ranks::launched();
  const std::vector<int> numbers = ranks.gather(world.own);
  const std::vector<int> holders = ranks.gather(std::vector(world.own.size(), ranks.own()));
  for (std::size_t i = 0; i < numbers.size(); ++i)
    if (holders[i] != ranks.own()) world.processes[numbers[i]] = holders[i];
}

}  // namespace

struct ncclComm {
  std::shared_ptr<World> world;
  int number;
};

const char* ncclGetErrorString(ncclResult_t /*result*/) { return "a call never met, or unequal sizes"; }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  id->number = unique_id;
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* rank, int count, ncclUniqueId id, int number) {
  if (!in_group || id.number != unique_id) return ncclInvalidUsage;
  if (!starting) starting = std::make_shared<World>();
  starting->count = count, starting->own.push_back(number);
  *rank = new ncclComm{starting, number};
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t rank) { return ncclCommDestroy(rank); }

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
  if (starting) find_other_processes(*std::exchange(starting, {}));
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
