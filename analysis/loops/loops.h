// From a program's windows to its loops.
#pragma once

#include <optional>
#include <vector>

#include "analysis/loops/steps.h"

namespace fftprof {

struct FoundLoops {
  std::vector<ProgramLoop> loops;  // Longest first.
  // The rest of one process, from its first CUDA call to its last work: of that with the first
  // loop, or else the busiest. Absent if the GPU's work was not seen.
  std::optional<ProgramLoop> outside;
  bool knows_cupti_cost = false;
};

FoundLoops FindLoops(const pb::Program& program, const std::vector<KnownTransform>& transforms,
                     const WorkRates& rates);

}  // namespace fftprof
