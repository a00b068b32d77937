#pragma once

#include <optional>

#include "profiler/worker/worker_server.h"

namespace fftprof {

// Gives the CPU a fair chance: the fastest thread count, and a measured plan where one can be found
// within the time limit.
class CpuProfiler : public Profiler {
 public:
  absl::StatusOr<pb::Record> Open(int device) override;
  absl::StatusOr<pb::Roofs> Calibrate(int threads) override;
  absl::StatusOr<pb::Measurement> Measure(const Problem& problem, const pb::Settings& settings,
                                          StepReporter report) override;
  void PlanAhead(const Problem& problem, const pb::Settings& settings) override;
  absl::StatusOr<std::unique_ptr<Rig>> Build(const pb::Staging& staging) override;
  absl::StatusOr<pb::MemoryLimit> FitLimit(const Problem& problem,
                                           std::optional<int64_t> limit_bytes) override;

 private:
  pb::Cpu cpu_;
  std::optional<double> empty_call_us_;
};

}  // namespace fftprof
