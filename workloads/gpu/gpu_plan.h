// A plan of any library on the GPU. The caller allocates its work area, so that planning and
// allocation are timed apart.
#pragma once

#include <cstdint>
#include <memory>

#include <absl/status/statusor.h>
#include <cuda_runtime_api.h>

#include "core/capture/capture.pb.h"
#include "core/problem/problem.h"

namespace fftprof {

class GpuPlan {
 public:
  // A problem that the library refuses is bad input; lack of memory is ResourceExhausted.
  static absl::StatusOr<std::unique_ptr<GpuPlan>> Create(pb::Backend backend,
                                                         const Problem& problem);
  // All that cuFFT would need beside the data, without making a plan.
  static absl::StatusOr<int64_t> QueryWorkBytes(const Problem& problem);
  virtual ~GpuPlan() = default;

  virtual int64_t work_bytes() const = 0;
  // A work area that the library allocated itself.
  virtual int64_t own_work_bytes() const { return 0; }
  virtual absl::Status SetWorkArea(void* area) = 0;
  virtual absl::Status SetStream(cudaStream_t stream) = 0;

  // Enqueues the transform on its stream, which at first is the default one.
  virtual absl::Status Execute(void* input, void* output) const = 0;
};

// VkFFT copies the constants of its launches on the default stream.
inline bool NeedsBlockingStream(pb::Backend backend) { return backend == pb::BACKEND_VKFFT; }

}  // namespace fftprof
