// For the library, to which NVTX does not report, and for a tracer built without a CUDA toolkit.
#include "profiler/tracer/nvtx.h"

namespace fftprof::tracer {

void AnnounceRanges() {}

}  // namespace fftprof::tracer
