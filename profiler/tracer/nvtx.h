// The program's own NVTX ranges. The tracer receives them itself, which is cheaper than through
// CUPTI and works beside another profiler.
#pragma once

namespace fftprof::tracer {

// Sends the ranges that are open around this thread, if they have changed.
void AnnounceRanges();

}  // namespace fftprof::tracer
