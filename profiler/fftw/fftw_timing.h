#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "profiler/sampler.h"
#include "workloads/fftw/plan.h"
#include "workloads/host_data.h"

namespace fftprof {

// Microseconds a call. `data` holds its input on entry, and the output of that input on return.
absl::StatusOr<std::vector<double>> TimeFftw(const Problem& problem, const FftwPlan& plan,
                                             HostData& data, const SamplingRule& rule);

// The thread count, up to `most`, with which an estimated plan runs fastest. Small transforms lose
// by threading, so all CPUs would be no fair default.
absl::StatusOr<int> FastestThreadCount(const Problem& problem, HostData& data, int most);

}  // namespace fftprof
