#include "workloads/cuda/cufft_workload.h"

#include "core/status.h"
#include "workloads/cuda/signal_kernels.h"
#include "workloads/output_check.h"

namespace fftprof {

absl::StatusOr<CufftWorkload> CufftWorkload::Allocate(const Problem& problem, CufftPlan plan) {
  CufftWorkload workload(problem, std::move(plan));
  ASSIGN_OR_RETURN(workload.input_, DeviceBuffer::Allocate(BufferBytes(problem, Side::kInput)));
  if (!problem.in_place) {
    ASSIGN_OR_RETURN(workload.output_, DeviceBuffer::Allocate(BufferBytes(problem, Side::kOutput)));
  }
  ASSIGN_OR_RETURN(workload.work_, DeviceBuffer::Allocate(workload.work_bytes()));
  RETURN_IF_ERROR(workload.plan_.SetWorkArea(workload.work_.data()));
  return workload;
}

absl::Status CufftWorkload::Fill() {
  RETURN_IF_ERROR(
      CudaStatus(LaunchFill(MakeSignal(problem_), CudaType(problem_.precision, true), input()),
                 "launching the kernel that makes the input"));
  return WaitForDevice();
}

absl::Status CufftWorkload::Reset() {
  RETURN_IF_ERROR(output_.Poison());
  return Fill();
}

absl::Status CufftWorkload::RestoreInput() {
  return DestroysInput(problem_) ? Fill() : WaitForDevice();
}

}  // namespace fftprof
