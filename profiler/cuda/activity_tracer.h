// The only code that reads CUPTI's activity records.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include <absl/functional/function_ref.h>

#include "profiler/counters/counts.h"
#include "profiler/gpu/activity.h"

namespace fftprof {

std::optional<uint32_t> CuptiApiVersion();

// Claims CUPTI for the rest of the process, on first use. If this fails, another profiler may own
// CUPTI, and no other CUPTI call may be made.
std::optional<CuptiFault> ClaimCupti();

// Records NVTX ranges, CUDA calls, kernels and copies while `work` runs. `work` must wait for the
// device before it returns. Tracing is off again afterwards, whatever failed.
std::variant<ActivityLog, CuptiFault> TraceActivity(absl::FunctionRef<void()> work);

}  // namespace fftprof
