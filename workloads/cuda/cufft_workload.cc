#include "workloads/cuda/cufft_workload.h"

#include "core/status.h"
#include "workloads/cuda/signal_kernels.h"
#include "workloads/output_check.h"

namespace fftprof {
namespace {

absl::Status Download(void* to, const void* from, size_t bytes) {
  return CudaStatus(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "cudaMemcpy");
}

}  // namespace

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

absl::StatusOr<std::vector<Complex>> CufftWorkload::ExpectedBins() {
  if (!expected_.empty()) return expected_;
  const Signal signal = MakeSignal(problem_);
  const std::vector<Bin> bins = ChooseBins(problem_);
  std::vector<Complex> terms(bins.size() * kTermsPerBin);
  const size_t bytes = terms.size() * sizeof(Complex);
  ASSIGN_OR_RETURN(const DeviceBuffer buffer, DeviceBuffer::Allocate(static_cast<int64_t>(bytes)));
  for (size_t i = 0; i < bins.size(); ++i) {
    Complex* own_terms = reinterpret_cast<Complex*>(buffer.data()) + i * kTermsPerBin;
    RETURN_IF_ERROR(CudaStatus(LaunchSumBin(signal, bins[i], own_terms),
                               "launching the kernel that checks the output"));
  }
  RETURN_IF_ERROR(Download(terms.data(), buffer.data(), bytes));
  expected_.resize(bins.size(), {0, 0});
  for (size_t i = 0; i < terms.size(); ++i) Accumulate(terms[i], expected_[i / kTermsPerBin]);
  return expected_;
}

absl::StatusOr<double> CufftWorkload::Check() {
  ASSIGN_OR_RETURN(const std::vector<Complex> expected, ExpectedBins());
  return CheckOutput(problem_, expected, [&](int64_t offset, size_t bytes, void* destination) {
    return Download(destination, output() + offset, bytes);
  });
}

}  // namespace fftprof
