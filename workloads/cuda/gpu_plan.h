// A plan of any library on the GPU. The caller allocates its work area, so that planning and
// allocation are timed apart.
#pragma once

#include <cstdint>

#include <absl/status/status.h>
#include <cuda_runtime_api.h>

namespace fftprof {

class GpuPlan {
 public:
  virtual ~GpuPlan() = default;

  virtual int64_t work_bytes() const = 0;
  // A work area that the library allocated itself.
  virtual int64_t own_work_bytes() const { return 0; }
  virtual absl::Status SetWorkArea(void* area) = 0;
  virtual absl::Status SetStream(cudaStream_t stream) = 0;

  // Enqueues the transform on its stream, which at first is the default one.
  virtual absl::Status Execute(void* input, void* output) const = 0;
};

}  // namespace fftprof
