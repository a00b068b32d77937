// The adapter from a traced or declared transform to an observation.
#pragma once

#include "analysis/program/result.h"

namespace fftprof {

// Fills in what the byte model, the kernel rules and the findings need. Needs the mean call's time.
void ObserveTransform(const pb::Program& program, const TimesOfWork& times, const WorkRates& rates,
                      TransformResult& transform);

}  // namespace fftprof
