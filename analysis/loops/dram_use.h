// Holds the counted bytes of a step and of its operations against the roof.
#pragma once

#include "analysis/loops/loop.h"

namespace fftprof {

// The operation has its times, and what is known of its transforms.
void JudgeOperation(const Counted& counted, std::optional<double> roof_gbs,
                    StepOperation& operation);

// The loop has its operations.
void JudgeStep(const Counted& counted, std::optional<double> roof_gbs, ProgramLoop& loop);

}  // namespace fftprof
