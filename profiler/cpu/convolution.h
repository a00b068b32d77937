// A convolution on the CPU, from two of the library's plans and a threaded product.
#pragma once

#include <absl/functional/function_ref.h>

#include "workloads/host/cpu_plan.h"

namespace fftprof {

using PlanOfAPart =
    absl::FunctionRef<absl::StatusOr<CpuPlan>(const Problem&, std::byte* input, std::byte* output)>;

absl::StatusOr<CpuPlan> PlanConvolution(const Problem& problem, std::byte* input, std::byte* output,
                                        int threads, PlanOfAPart plan);

// As CpuPlan::Create, for a convolution too.
absl::StatusOr<CpuPlan> MakeCpuPlan(const Problem& problem, std::byte* input, std::byte* output,
                                    const PlanOptions& options);

}  // namespace fftprof
