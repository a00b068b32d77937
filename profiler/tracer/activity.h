// Watches the GPU through CUPTI. Under `trace` the driver starts this as it initializes, since
// CUDA_INJECTION64_PATH names the tracer. A recording starts it itself.
#pragma once

namespace fftprof::tracer {

// Tells the collector how it went.
void StartTracing();
// Sends the last records, and gives CUPTI back.
void StopTracing();
// In this process, and not in the one that it was forked from.
bool IsTracing();

// The GPU must be idle. In a pause, launches get no records.
void PauseTracing(bool pause);

// Exit handlers run last to first, so the last flush must be registered after CUDA's and CUPTI's
// own. Call this once those are at work; only the first call in a process does anything.
void FlushBeforeCudaExits();

}  // namespace fftprof::tracer
