// One traced transform: where its time goes, and its bound.
#pragma once

#include "analysis/program/result.h"

namespace fftprof {

TransformResult AnalyzeTransform(const pb::Program& program, uint32_t index,
                                 const WorkRates& rates);

}  // namespace fftprof
