// A plan with its device buffers and its input.
#pragma once

#include <utility>

#include <absl/status/statusor.h>

#include "core/problem/problem.h"
#include "workloads/cuda/runtime.h"
#include "workloads/gpu/make_plan.h"
#include "workloads/host/signal.h"

namespace fftprof {

class GpuWorkload {
 public:
  static absl::StatusOr<GpuWorkload> Allocate(const Problem& problem,
                                              std::unique_ptr<GpuPlan> plan);

  // Writes the input, poisons the output, and waits.
  absl::Status Reset();

  // Rewrites the input if a call destroys it, and waits.
  absl::Status RestoreInput();

  absl::Status Enqueue() const { return plan_->Execute(input(), output()); }

  // The same plan on other buffers and another work area.
  absl::Status EnqueueOn(void* input, void* output, void* work);
  // Writes numbers like the input's to such a buffer, and waits.
  absl::Status FillWithNoise(void* buffer, int64_t bytes) const;

  const Problem& problem() const { return problem_; }
  int64_t work_bytes() const { return plan_->work_bytes(); }
  int64_t own_work_bytes() const { return plan_->own_work_bytes(); }
  std::byte* input() const { return input_.data(); }
  std::byte* output() const { return problem_.in_place ? input() : output_.data(); }

 private:
  GpuWorkload(Problem problem, std::unique_ptr<GpuPlan> plan)
      : problem_(std::move(problem)), plan_(std::move(plan)) {}
  absl::Status WriteInput();

  Problem problem_;
  std::unique_ptr<GpuPlan> plan_;
  DeviceBuffer input_;
  DeviceBuffer output_;
  DeviceBuffer work_;
};

}  // namespace fftprof
