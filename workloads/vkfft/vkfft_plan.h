#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "core/problem/problem.h"
#include "workloads/cuda/gpu_plan.h"

namespace fftprof {

// Bad input says why this installation has no VkFFT.
absl::StatusOr<std::string> VkfftVersion();

absl::StatusOr<std::unique_ptr<GpuPlan>> MakeVkfftPlan(const Problem& problem);

}  // namespace fftprof
