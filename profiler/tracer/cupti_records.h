// CUPTI's activity buffers, whose records go to the collector as plain events.
#pragma once

#include "profiler/tracer/cupti_library.h"

namespace fftprof::tracer {

void CUPTIAPI OnBufferRequested(uint8_t** buffer, size_t* size, size_t* most_records) noexcept;
void CUPTIAPI OnBufferCompleted(CUcontext context, uint32_t stream, uint8_t* buffer, size_t size,
                                size_t valid_bytes) noexcept;

// Sets CUPTI's clock against the tracer's.
void AlignClocks();

// Sends what is finished. If `forced`, the rest goes too, as lost.
void FlushRecords(bool forced);

}  // namespace fftprof::tracer
