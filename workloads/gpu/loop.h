// A workload's batch, run one transform a call.
#pragma once

#include <utility>

#include <absl/status/statusor.h>

#include "workloads/gpu/gpu_workload.h"

namespace fftprof {

class Loop {
 public:
  // Bad input if cuFFT cannot start a call at every transform. `workload` must outlive the result.
  static absl::StatusOr<Loop> Create(pb::Backend backend, const GpuWorkload& workload);

  // Enqueues the first `count` transforms, with no wait between them.
  absl::Status Enqueue(int64_t count) const;

 private:
  Loop(const GpuWorkload& workload, std::unique_ptr<GpuPlan> plan)
      : workload_(&workload), plan_(std::move(plan)) {}

  const GpuWorkload* workload_;
  std::unique_ptr<GpuPlan> plan_;
  DeviceBuffer work_;
};

}  // namespace fftprof
