#pragma once

#include <optional>

#include "profiler/cuda/headroom_pass.h"
#include "profiler/cuda/passes.h"
#include "profiler/cuda/sampled_gpus.h"
#include "profiler/gpu/nvml.h"
#include "profiler/worker/worker_server.h"
#include "workloads/gpu/gpu_workload.h"

namespace fftprof {

class GpuProfiler : public Profiler {
 public:
  absl::StatusOr<pb::Record> Open(int device) override;
  absl::StatusOr<pb::Roofs> Calibrate(int threads) override;
  absl::StatusOr<pb::Measurement> Measure(const Problem& problem, const pb::Settings& settings,
                                          StepReporter report) override;
  absl::StatusOr<std::unique_ptr<Rig>> Build(const pb::Staging& staging) override;
  absl::StatusOr<pb::MemoryLimit> FitLimit(const Problem& problem,
                                           std::optional<int64_t> limit_bytes) override;
  absl::StatusOr<pb::MemoryFit> Fit(const Problem& problem) override;
  absl::StatusOr<pb::Samples> Sample(const pb::Sampling& sampling) override {
    return sampled_.Sample(sampling);
  }

 private:
  absl::StatusOr<GpuWorkload> MakeFirstCall(pb::Backend backend, const Problem& problem,
                                            pb::FirstCall& first) const;

  pb::Gpu gpu_;
  double context_us_ = 0;
  bool has_planned_ = false;
  std::optional<Nvml> nvml_;
  CounterPass counters_;
  std::optional<HeadroomPass> headroom_;
  SampledGpus sampled_;
};

}  // namespace fftprof
