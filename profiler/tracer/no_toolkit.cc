// A tracer built without a CUDA toolkit counts calls and plans only.
#include "profiler/tracer/activity.h"
#include "profiler/tracer/nvtx.h"

namespace fftprof::tracer {

void FlushBeforeCudaExits() {}
void AnnounceRanges() {}

}  // namespace fftprof::tracer
