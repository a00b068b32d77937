// Times a transform with DRAM out of the way: the same plan on aliased buffers.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include <absl/status/statusor.h>

#include "core/capture/capture.pb.h"
#include "profiler/cuda/passes.h"
#include "workloads/cuda/aliased_buffer.h"
#include "workloads/gpu/gpu_workload.h"

namespace fftprof {

// Keeps its mappings from one problem to the next, since making them takes longer than the timing.
class HeadroomPass {
 public:
  explicit HeadroomPass(pb::Gpu gpu) : gpu_(std::move(gpu)) {}

  // Does nothing for a problem that fits L2. If aliasing fails, the cause is noted in
  // `measurement`.
  absl::Status Measure(GpuWorkload& workload, pb::Measurement& measurement);

  // The workload's call on aliases of this size. Valid while this and the workload live.
  absl::StatusOr<GpuCall> AliasedCall(GpuWorkload& workload, int64_t alias_bytes, bool shared);

 private:
  pb::Gpu gpu_;
  // By size, and by which of the three buffers it stands for.
  std::map<std::pair<int64_t, size_t>, std::unique_ptr<AliasedBuffer>> buffers_;
};

}  // namespace fftprof
