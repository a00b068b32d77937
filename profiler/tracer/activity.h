// Watches the GPU through CUPTI. The driver starts this as it initializes, since
// CUDA_INJECTION64_PATH names the tracer.
#pragma once

namespace fftprof::tracer {

// Exit handlers run last to first, so the last flush must be registered after CUDA's and CUPTI's
// own. Call this once those are at work; only the first call in a process does anything.
void FlushBeforeCudaExits();

}  // namespace fftprof::tracer
