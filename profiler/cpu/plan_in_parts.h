// A search times its candidates on all of a problem's data, which for a large one takes minutes.
// So small plans are measured instead, and then run over the batch and along each axis in turn.
#pragma once

#include "workloads/host/cpu_plan.h"

namespace fftprof {

// Yields a measured plan, or an error if the time for that has run out.
using Search = std::function<absl::StatusOr<CpuPlan>(const Problem&, std::byte* input,
                                                     std::byte* output, const PlanOptions&)>;

// Whether it has more than one 1-D transform.
inline bool HasParts(const Problem& problem) {
  return problem.batch > 1 || problem.shape.size() > 1;
}

// Overwrites the buffers.
absl::StatusOr<CpuPlan> PlanInParts(const Problem& problem, std::byte* input, std::byte* output,
                                    const PlanOptions& options, const Search& search);

// Copies each transform to the output, and runs an estimated plan on it there. NotFound unless the
// problem is complex, packed and out of place.
absl::StatusOr<CpuPlan> PlanInPlaceAfterCopy(const Problem& problem, std::byte* input,
                                             std::byte* output, PlanOptions options);

}  // namespace fftprof
