// Plans of transforms and of convolutions, with the library that is asked for.
#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "core/capture/capture.pb.h"
#include "core/problem/problem.h"
#include "workloads/cuda/gpu_plan.h"

namespace fftprof {

// A problem that the library refuses is bad input; lack of memory is ResourceExhausted.
absl::StatusOr<std::unique_ptr<GpuPlan>> MakeGpuPlan(pb::Backend backend, const Problem& problem);

// All that cuFFT would need beside the data, without making a plan.
absl::StatusOr<int64_t> GpuWorkBytes(const Problem& problem);

// VkFFT copies the constants of its launches on the default stream.
inline bool NeedsBlockingStream(pb::Backend backend) { return backend == pb::BACKEND_VKFFT; }

}  // namespace fftprof
