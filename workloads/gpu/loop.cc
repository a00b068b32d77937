#include "workloads/gpu/loop.h"

#include "core/base/status.h"
#include "core/capture/variant.h"
#include "core/problem/problem_edits.h"

namespace fftprof {

absl::StatusOr<Loop> Loop::Create(pb::Backend backend, const GpuWorkload& workload) {
  const Problem& problem = workload.problem();
  RETURN_IF_ERROR(CheckCallStarts(problem, 1));
  ASSIGN_OR_RETURN(const Problem single, FirstOf(problem, 1));
  ASSIGN_OR_RETURN(std::unique_ptr<GpuPlan> plan, MakeGpuPlan(backend, single));
  Loop loop(workload, std::move(plan));
  ASSIGN_OR_RETURN(loop.work_, DeviceBuffer::Allocate(loop.plan_->work_bytes()));
  RETURN_IF_ERROR(loop.plan_->SetWorkArea(loop.work_.data()));
  return loop;
}

absl::Status Loop::Enqueue(int64_t count) const {
  const Problem& problem = workload_->problem();
  const int64_t input_step = problem.input.dist * ElementBytes(problem, Side::kInput);
  const int64_t output_step = problem.output.dist * ElementBytes(problem, Side::kOutput);
  for (int64_t i = 0; i < count; ++i) {
    RETURN_IF_ERROR(
        plan_->Execute(workload_->input() + i * input_step, workload_->output() + i * output_step));
  }
  return absl::OkStatus();
}

}  // namespace fftprof
