#include "workloads/gpu/gpu_workload.h"

#include "core/base/status.h"
#include "workloads/cuda/device_check.h"
#include "workloads/host/output_check.h"

namespace fftprof {

absl::StatusOr<GpuWorkload> GpuWorkload::Allocate(const Problem& problem,
                                                  std::unique_ptr<GpuPlan> plan) {
  GpuWorkload workload(problem, std::move(plan));
  ASSIGN_OR_RETURN(workload.input_, DeviceBuffer::Allocate(BufferBytes(problem, Side::kInput)));
  if (!problem.in_place) {
    ASSIGN_OR_RETURN(workload.output_, DeviceBuffer::Allocate(BufferBytes(problem, Side::kOutput)));
  }
  ASSIGN_OR_RETURN(workload.work_, DeviceBuffer::Allocate(workload.work_bytes()));
  RETURN_IF_ERROR(workload.plan_->SetWorkArea(workload.work_.data()));
  return workload;
}

absl::Status GpuWorkload::EnqueueOn(void* input, void* output, void* work) {
  RETURN_IF_ERROR(plan_->SetWorkArea(work));
  absl::Status status = plan_->Execute(input, output);
  status.Update(plan_->SetWorkArea(work_.data()));
  return status;
}

absl::Status GpuWorkload::FillWithNoise(void* buffer, int64_t bytes) const {
  Signal signal = MakeSignal(problem_);
  signal.half_spectrum = false;
  signal.scalars = bytes / RealBytes(problem_.precision);
  return FillOnDevice(signal, problem_.precision, buffer);
}

absl::Status GpuWorkload::WriteInput() {
  return FillOnDevice(MakeSignal(problem_), problem_.precision, input());
}

absl::Status GpuWorkload::Reset() {
  RETURN_IF_ERROR(output_.Poison());
  return WriteInput();
}

absl::Status GpuWorkload::RestoreInput() {
  return DestroysInput(problem_) ? WriteInput() : WaitForDevice();
}

}  // namespace fftprof
