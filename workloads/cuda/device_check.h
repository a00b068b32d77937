// The output check for data on the device.
#pragma once

#include <cstddef>
#include <vector>

#include <absl/status/statusor.h>

#include "core/problem.h"
#include "workloads/signal.h"

namespace fftprof {

// The values of ChooseBins(problem).
absl::StatusOr<std::vector<Complex>> ComputeBinsOnDevice(const Problem& problem);

// See CheckOutput.
absl::StatusOr<double> CheckOnDevice(const Problem& problem, const std::byte* output);

}  // namespace fftprof
