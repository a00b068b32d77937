// Questions to the CUDA driver that the program has loaded. None of them changes its state, and
// without a driver each has a neutral answer.
#pragma once

#include <cstdint>

#include "profiler/tracer/events.h"

namespace fftprof::tracer {

// Loads the driver, which starts nothing. If there is none, it is not looked for again.
bool LoadDriver();

// The thread's current GPU, described to the collector. Negative without one.
int32_t AnnounceDevice();

// The same, but for a thread that has yet to call CUDA, the GPU that it would get.
int32_t AnnounceDeviceInUse();

void* CurrentContext();

// False without a context, or if its work failed.
bool WaitForContext();

// Negative when unknown.
int64_t FreeBytes();

bool IsCapturing(void* stream);

// While a graph is captured, memory that it will allocate is not yet known to the driver.
wire::Memory MemoryAt(const void* address, bool capturing);

}  // namespace fftprof::tracer
