// Whether a problem's factors cost it extra passes or a slow algorithm, and a size that would not.
#pragma once

#include <optional>

#include "report/result.h"

namespace fftprof {

std::optional<Finding> FindAwkwardSize(const ProblemResult& result);

// A rough model of the kernel time of a packed problem with small factors, on the result's GPU.
// Needs roofs.
double WellBehavedMicroseconds(const ProblemResult& result, const Problem& problem);

}  // namespace fftprof
