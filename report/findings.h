// What to change, ranked by the time at stake.
#pragma once

#include "report/result.h"

namespace fftprof {

// Sets the result's findings and each scenario's codes. Needs its scenarios and CPU comparison.
void AddFindings(ProblemResult& result);

}  // namespace fftprof
