#include "profiler/cuda/nvtx.h"

#include <dlfcn.h>

#include <cstdlib>

#include <nvtx3/nvToolsExt.h>

#include "core/base/files.h"

namespace fftprof {

void RouteNvtxToCupti() {
  if (!Variable("CUDA_INJECTION64_PATH").empty()) return;
  Dl_info cupti{};
  if (dladdr(dlsym(RTLD_DEFAULT, "cuptiSubscribe"), &cupti) != 0) {
    setenv("NVTX_INJECTION64_PATH", cupti.dli_fname, 1);
  }
}

NvtxRange::NvtxRange(const char* name) { nvtxRangePushA(name); }

NvtxRange::~NvtxRange() { nvtxRangePop(); }

}  // namespace fftprof
