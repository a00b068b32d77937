// What the worker runs for a step.
#pragma once

#include "advisor/step.h"

namespace fftprof {

// The changes must be those of its cures. Bad input says why the result cannot be run.
absl::StatusOr<pb::Variant> Apply(Changes changes, const TracedStep& step);

}  // namespace fftprof
