// With SEAM_TEST_CONTEXTS=N, one real card appears as N GPUs, each a CUDA context of its own. As between real GPUs, an
// event or a kernel attribute then belongs to one of them only. Peer access is refused. The linker's --wrap puts these
// functions in the place of CUDA's.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace {

int contexts_wanted() {
  const char* count = std::getenv("SEAM_TEST_CONTEXTS");
  return count != nullptr ? std::stoi(count) : 0;
}

template <class... Arguments>
cudaError_t driver(const char* name, Arguments... arguments) {
  auto* call = reinterpret_cast<CUresult (*)(Arguments...)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
  return static_cast<cudaError_t>(call(arguments...));
}

CUcontext context(int ordinal) {
  static const std::vector<CUcontext> all = [] {
    std::vector<CUcontext> made(contexts_wanted());
    for (CUcontext& one : made) driver("cuCtxCreate_v2", &one, 0U, CUdevice{0});
    return made;
  }();
  return all.at(ordinal);
}

int card_of(int ordinal) { return contexts_wanted() > 0 ? 0 : ordinal; }

}  // namespace

// Twice, since CUDA 12 defines one of the names as a macro.
#define SEAM_JOIN(a, b) a##b
#define SEAM_REAL(name) SEAM_JOIN(__real_, name)
#define SEAM_WRAP(name) SEAM_JOIN(__wrap_, name)

extern "C" {

decltype(cudaGetDeviceCount) SEAM_REAL(cudaGetDeviceCount);
decltype(cudaGetDeviceProperties) SEAM_REAL(cudaGetDeviceProperties);
decltype(cudaDeviceGetAttribute) SEAM_REAL(cudaDeviceGetAttribute);
decltype(cudaSetDevice) SEAM_REAL(cudaSetDevice);
decltype(cudaDeviceEnablePeerAccess) SEAM_REAL(cudaDeviceEnablePeerAccess);

cudaError_t SEAM_WRAP(cudaGetDeviceCount)(int* count) {
  const cudaError_t status = SEAM_REAL(cudaGetDeviceCount)(count);
  if (contexts_wanted() > 0) *count = contexts_wanted();
  return status;
}

cudaError_t SEAM_WRAP(cudaGetDeviceProperties)(cudaDeviceProp* properties, int ordinal) {
  const cudaError_t status = SEAM_REAL(cudaGetDeviceProperties)(properties, card_of(ordinal));
  if (contexts_wanted() > 0) properties->uuid.bytes[0] = static_cast<char>(ordinal);
  return status;
}

cudaError_t SEAM_WRAP(cudaDeviceGetAttribute)(int* value, cudaDeviceAttr attribute, int ordinal) {
  return SEAM_REAL(cudaDeviceGetAttribute)(value, attribute, card_of(ordinal));
}

cudaError_t SEAM_WRAP(cudaSetDevice)(int ordinal) {
  return contexts_wanted() > 0 ? driver("cuCtxSetCurrent", context(ordinal)) : SEAM_REAL(cudaSetDevice)(ordinal);
}

cudaError_t SEAM_WRAP(cudaDeviceEnablePeerAccess)(int peer, unsigned flags) {
  return contexts_wanted() > 0 ? driver("cuCtxEnablePeerAccess", context(peer), flags)
                               : SEAM_REAL(cudaDeviceEnablePeerAccess)(peer, flags);
}
}
