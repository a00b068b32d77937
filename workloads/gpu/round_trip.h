// A workload whose data starts and ends in host memory.
#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "workloads/gpu/gpu_workload.h"
#include "workloads/host/host_buffer.h"

namespace fftprof {

class RoundTrip {
 public:
  // The host buffers start out pageable. `workload` must outlive the result.
  static absl::StatusOr<RoundTrip> Create(GpuWorkload& workload);

  // Page-locks the host buffers, which is much quicker than allocating pinned ones.
  absl::Status PinBuffers();

  // Copies in, executes, copies out.
  absl::Status Enqueue() const;

  // Checks the output that reached the host, then poisons it for the next check.
  absl::Status CheckAndClear();

 private:
  explicit RoundTrip(GpuWorkload& workload) : workload_(&workload) {}

  GpuWorkload* workload_;
  HostBuffer input_;
  HostBuffer output_;
  std::vector<Pin> pins_;  // Released before the buffers.
};

}  // namespace fftprof
