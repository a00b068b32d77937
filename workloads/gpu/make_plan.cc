#include "workloads/gpu/make_plan.h"

#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "core/capture/variant.h"
#include "core/problem/problem_edits.h"
#include "workloads/cuda/pass_kernels.h"
#include "workloads/cuda/runtime.h"
#include "workloads/cufft/cufft_plan.h"
#include "workloads/host/output_check.h"
#include "workloads/vkfft/vkfft_plan.h"

namespace fftprof {
namespace {

// A complex spectrum fits the output. A real one comes first in the work area.
int64_t SpectraBytes(const Problem& convolution) {
  constexpr int64_t kAlignment = 256;
  if (convolution.type == TransformType::kC2C) return 0;
  return (SpanBytes(ForwardOf(convolution), Side::kOutput) + kAlignment - 1) / kAlignment *
         kAlignment;
}

// As a program would write it: the filter holds the scale, and the product is a kernel of its own.
class ConvolutionPlan : public GpuPlan {
 public:
  explicit ConvolutionPlan(Problem problem)
      : problem_(std::move(problem)),
        spectra_bytes_(SpectraBytes(problem_)),
        bins_(FilterBytes(problem_) / 2 / RealBytes(problem_.precision)) {}

  absl::Status SetUp(pb::Backend backend) {
    ASSIGN_OR_RETURN(forward_, MakeGpuPlan(backend, ForwardOf(problem_)));
    ASSIGN_OR_RETURN(inverse_, MakeGpuPlan(backend, InverseOf(problem_)));
    ASSIGN_OR_RETURN(filter_, DeviceBuffer::Allocate(FilterBytes(problem_)));
    RETURN_IF_ERROR(
        CudaStatus(LaunchFilter(MakeSignal(problem_), is_double(), bins_, filter_.data()),
                   "launching the kernel that makes the filter"));
    return WaitForDevice();
  }

  int64_t work_bytes() const override {
    return spectra_bytes_ + std::max(forward_->work_bytes(), inverse_->work_bytes());
  }
  int64_t own_work_bytes() const override {
    return forward_->own_work_bytes() + inverse_->own_work_bytes();
  }

  absl::Status SetWorkArea(void* area) override {
    work_ = static_cast<std::byte*>(area);
    RETURN_IF_ERROR(forward_->SetWorkArea(work_ + spectra_bytes_));
    return inverse_->SetWorkArea(work_ + spectra_bytes_);
  }

  absl::Status SetStream(cudaStream_t stream) override {
    RETURN_IF_ERROR(forward_->SetStream(stream_ = stream));
    return inverse_->SetStream(stream);
  }

  absl::Status Execute(void* input, void* output) const override {
    void* const spectra = spectra_bytes_ > 0 ? work_ : output;
    RETURN_IF_ERROR(forward_->Execute(input, spectra));
    RETURN_IF_ERROR(CudaStatus(
        LaunchProduct(is_double(), filter_.data(), bins_, problem_.batch, spectra, stream_),
        "launching the product with the filter"));
    return inverse_->Execute(spectra, output);
  }

 private:
  bool is_double() const { return problem_.precision == Precision::kF64; }

  Problem problem_;
  int64_t spectra_bytes_;
  int64_t bins_;
  std::unique_ptr<GpuPlan> forward_;
  std::unique_ptr<GpuPlan> inverse_;
  DeviceBuffer filter_;
  std::byte* work_ = nullptr;
  cudaStream_t stream_ = nullptr;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GpuPlan>> MakeGpuPlan(pb::Backend backend, const Problem& problem) {
  RETURN_IF_ERROR(CheckLibrary(backend, problem));
  if (!problem.convolves)
    return (backend == pb::BACKEND_VKFFT ? MakeVkfftPlan : MakeCufftPlan)(problem);
  auto plan = std::make_unique<ConvolutionPlan>(problem);
  RETURN_IF_ERROR(plan->SetUp(backend));
  return plan;
}

absl::StatusOr<int64_t> GpuWorkBytes(const Problem& problem) {
  if (!problem.convolves) return CufftWorkBytes(problem);
  ASSIGN_OR_RETURN(const int64_t forward, CufftWorkBytes(ForwardOf(problem)));
  ASSIGN_OR_RETURN(const int64_t inverse, CufftWorkBytes(InverseOf(problem)));
  return FilterBytes(problem) + SpectraBytes(problem) + std::max(forward, inverse);
}

}  // namespace fftprof
