// The worker's side of the protocol in worker.proto.
#pragma once

#include <memory>
#include <optional>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "core/problem/problem.h"
#include "profiler/worker/worker.pb.h"
#include "workloads/rig.h"

namespace fftprof {

// Where a worker finds its socket.
inline constexpr int kWorkerSocket = 3;

// Tells the user what is being done. Never called inside a timed region.
using StepReporter = absl::FunctionRef<void(const char* step)>;

// One library's way to measure.
class Profiler {
 public:
  virtual ~Profiler() = default;
  // `device` may be kLocalDevice.
  virtual absl::StatusOr<pb::Record> Open(int device) = 0;
  virtual absl::StatusOr<pb::Roofs> Calibrate(int threads) = 0;
  virtual absl::StatusOr<pb::Measurement> Measure(const Problem& problem,
                                                  const pb::Settings& settings,
                                                  StepReporter report) = 0;
  // Does what it can towards a later Measure while another worker is measuring.
  virtual void PlanAhead(const Problem& /*problem*/, const pb::Settings& /*settings*/) {}
  virtual absl::StatusOr<std::unique_ptr<Rig>> Build(const pb::Staging& staging) = 0;
  // Without a limit, in the memory that is free.
  virtual absl::StatusOr<pb::MemoryLimit> FitLimit(const Problem& problem,
                                                   std::optional<int64_t> limit_bytes) = 0;
  // How the problem fits the device's own memory.
  virtual absl::StatusOr<pb::MemoryFit> Fit(const Problem& problem);
  virtual absl::StatusOr<pb::Samples> Sample(const pb::Sampling& sampling);
};

// Answers requests until the socket closes. Returns the exit status.
int Serve(Profiler& profiler);

}  // namespace fftprof
