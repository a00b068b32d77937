#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <cufft.h>

#include "core/problem/problem.h"
#include "workloads/cuda/gpu_plan.h"

namespace fftprof {

// A transform that cuFFT refuses is bad input; lack of memory is ResourceExhausted.
absl::Status CufftStatus(cufftResult result, const char* call);

std::string CufftVersion();

absl::StatusOr<std::unique_ptr<GpuPlan>> MakeCufftPlan(const Problem& problem);

// The work area that a plan would need, without making one.
absl::StatusOr<int64_t> CufftWorkBytes(const Problem& problem);

}  // namespace fftprof
