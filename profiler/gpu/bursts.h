// Samples of counters as the capture holds them.
#pragma once

#include <vector>

#include "core/capture/capture.pb.h"
#include "profiler/counters/pm_sampler.h"

namespace fftprof {

// A new burst begins wherever samples were lost. Samples without DRAM bytes are left out, and so
// are those that span a time in which sampling was off. `offset_ns` is added to their times.
std::vector<pb::Burst> BurstsOf(const std::vector<PmSample>& samples, int64_t offset_ns);

}  // namespace fftprof
