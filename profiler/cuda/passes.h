// The three separate passes over a call: timed with CUPTI off, traced, and counted. An error in the
// call itself fails the pass; one in CUPTI is noted in the measurement, which goes on without.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <absl/status/statusor.h>

#include "core/capture/capture.pb.h"
#include "profiler/counters/range_counter.h"
#include "profiler/worker/sampler.h"

namespace fftprof {

struct GpuCall {
  const char* name;                       // Of its NVTX range.
  std::function<absl::Status()> prepare;  // Never timed. Leaves the device idle.
  std::function<absl::Status()> enqueue;
};

// Adds wall times, and device times too if `on_device`.
absl::Status TimeCall(const GpuCall& call, const SamplingRule& rule, bool on_device,
                      pb::Timing& timing);

// Traces `count` calls. Empty, with the cause noted in `measurement`, if CUPTI gave no trace.
absl::StatusOr<std::optional<pb::Trace>> TraceCall(const GpuCall& call, int count, bool warm_up,
                                                   pb::Measurement& measurement);

// Sets the range profiler up once, since that takes half a second, and stays quiet after a failure.
class CounterPass {
 public:
  // Counts the second of two calls. The first leaves as many dirty lines in L2 as the second will,
  // so that writes are counted in full.
  absl::Status Count(const GpuCall& call, pb::Measurement& measurement);

 private:
  std::unique_ptr<RangeCounter> counter_;
};

}  // namespace fftprof
