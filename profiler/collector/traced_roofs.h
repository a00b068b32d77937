// The roofs of the GPUs that a traced program used.
#pragma once

#include "core/capture/capture.pb.h"
#include "profiler/worker/worker_process.h"

namespace fftprof::collector {

// Sets those that the cache holds. Leaves the GPUs alone.
void LoadCachedRoofs(pb::Program& program);

// Measures those that are missing, and the cost of tracing, for GPUs with timed transforms or
// with samples, unless some of the program still runs. A GPU that gets no roofs gets the reason.
void MeasureMissingRoofs(const Observer& observer, pb::Program& program);

}  // namespace fftprof::collector
