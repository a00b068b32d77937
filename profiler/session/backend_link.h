// One backend as a session uses it: its device, its roofs, and a worker that is replaced when it
// fails.
#pragma once

#include <memory>
#include <utility>

#include <absl/status/statusor.h>

#include "core/problem/problem.h"
#include "profiler/worker/worker_process.h"

namespace fftprof {

class BackendLink {
 public:
  // Starts the worker and opens the device. No GPU, or a build without CUDA, is Unavailable.
  static absl::StatusOr<BackendLink> Open(pb::Backend backend, int device, Observer observer);

  pb::Backend backend() const { return backend_; }

  // A Gpu or Cpu record.
  const pb::Record& device() const { return device_; }

  absl::StatusOr<pb::Measurement> Measure(const Problem& problem, const pb::Settings& settings,
                                          std::optional<double> deadline_s = std::nullopt);
  // Returns at once, and leaves one thread of the worker searching for the plan of a later Measure.
  void PlanAhead(const Problem& problem, const pb::Settings& settings);
  absl::StatusOr<pb::MemoryFit> Fit(const Problem& problem);

  // From the cache unless `recalibrate`, else measured and cached. `threads` is 0 for a GPU.
  absl::StatusOr<pb::Roofs> Roofs(int threads, bool recalibrate);

  // Any request. An error other than bad input ends the worker, and what it had set up.
  absl::StatusOr<pb::Reply> Call(const pb::Request& request,
                                 std::optional<double> deadline_s = std::nullopt);

 private:
  BackendLink(pb::Backend backend, int device, Observer observer)
      : backend_(backend), device_index_(device), observer_(std::move(observer)) {}
  absl::Status Start();

  pb::Backend backend_;
  int device_index_;
  Observer observer_;
  pb::Record device_;
  bool told_of_cache_ = false;
  std::unique_ptr<WorkerProcess> worker_;
};

}  // namespace fftprof
