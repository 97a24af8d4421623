// The part of NCCL's interface that Seam uses. fake_nccl.cpp has the stand-in.
#pragma once

#include <cstddef>

enum ncclResult_t { ncclSuccess, ncclInvalidUsage };
enum ncclDataType_t { ncclChar };
struct ncclUniqueId {
  int number;
};
using ncclComm_t = struct ncclComm*;
using cudaStream_t = struct Unused*;

const char* ncclGetErrorString(ncclResult_t result);
ncclResult_t ncclGetUniqueId(ncclUniqueId* id);
ncclResult_t ncclCommInitRank(ncclComm_t* rank, int count, ncclUniqueId id, int number);
ncclResult_t ncclCommAbort(ncclComm_t rank);
ncclResult_t ncclCommDestroy(ncclComm_t rank);
ncclResult_t ncclGroupStart();
ncclResult_t ncclGroupEnd();
ncclResult_t ncclSend(const void* data, std::size_t count, ncclDataType_t type, int peer, ncclComm_t rank,
                      cudaStream_t stream);
ncclResult_t ncclRecv(void* data, std::size_t count, ncclDataType_t type, int peer, ncclComm_t rank,
                      cudaStream_t stream);
