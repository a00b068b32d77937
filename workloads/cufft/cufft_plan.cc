#include "workloads/cufft/cufft_plan.h"

#include <optional>
#include <vector>

#include <cufftXt.h>

#include "core/base/status.h"
#include "core/capture/names.h"
#include "workloads/cuda/runtime.h"

namespace fftprof {
namespace {

// cuFFT's 64-bit calls take this type, which is not int64_t.
using Lengths = std::vector<long long>;  // NOLINT(google-runtime-int)

Lengths ToLengths(const Shape& shape) { return {shape.begin(), shape.end()}; }

class CufftPlan : public GpuPlan {
 public:
  CufftPlan() = default;
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() override {
    if (handle_) cufftDestroy(*handle_);
  }

  absl::Status Make(const Problem& problem, bool size_only) {
    cufftHandle handle = 0;
    RETURN_IF_ERROR(CufftStatus(cufftCreate(&handle), "cufftCreate"));
    handle_ = handle;
    RETURN_IF_ERROR(CufftStatus(cufftSetAutoAllocation(handle, 0), "cufftSetAutoAllocation"));

    Lengths shape = ToLengths(problem.shape);
    Lengths input_embed = ToLengths(problem.input.embed);
    Lengths output_embed = ToLengths(problem.output.embed);
    // Null embeddings select the basic layout, which is how programs ask for packed data.
    const bool packed = IsPacked(problem);
    size_t work_bytes = 0;
    const auto make = size_only ? cufftXtGetSizeMany : cufftXtMakePlanMany;
    RETURN_IF_ERROR(CufftStatus(
        make(handle, static_cast<int>(shape.size()), shape.data(),
             packed ? nullptr : input_embed.data(), problem.input.stride, problem.input.dist,
             CudaType(problem.precision, IsReal(problem, Side::kInput)),
             packed ? nullptr : output_embed.data(), problem.output.stride, problem.output.dist,
             CudaType(problem.precision, IsReal(problem, Side::kOutput)), problem.batch,
             &work_bytes, CudaType(problem.precision, false)),
        size_only ? "cufftXtGetSizeMany" : "cufftXtMakePlanMany"));
    work_bytes_ = static_cast<int64_t>(work_bytes);
    if (IsBackward(problem)) direction_ = CUFFT_INVERSE;
    return absl::OkStatus();
  }

  int64_t work_bytes() const override { return work_bytes_; }

  absl::Status SetWorkArea(void* area) override {
    if (work_bytes_ == 0) return absl::OkStatus();
    return CufftStatus(cufftSetWorkArea(*handle_, area), "cufftSetWorkArea");
  }

  absl::Status SetStream(cudaStream_t stream) override {
    return CufftStatus(cufftSetStream(*handle_, stream), "cufftSetStream");
  }

  absl::Status Execute(void* input, void* output) const override {
    return CufftStatus(cufftXtExec(*handle_, input, output, direction_), "cufftXtExec");
  }

 private:
  std::optional<cufftHandle> handle_;
  int direction_ = CUFFT_FORWARD;
  int64_t work_bytes_ = 0;
};

}  // namespace

absl::Status CufftStatus(cufftResult result, const char* call) {
  if (result == CUFFT_SUCCESS) return absl::OkStatus();
  const std::string message = absl::StrCat(call, " failed with ", CufftResultName(result));
  switch (result) {
    case CUFFT_ALLOC_FAILED:
      return absl::ResourceExhaustedError(message);
    case CUFFT_INVALID_SIZE:
    case CUFFT_INVALID_TYPE:
    case CUFFT_INVALID_VALUE:
    case CUFFT_NOT_IMPLEMENTED:
    case CUFFT_NOT_SUPPORTED:
      return BadInput("cuFFT does not support this size, precision or layout on this GPU: ",
                      message);
    default:
      return Failed(message);
  }
}

std::string CufftVersion() {
  const auto part = [](libraryPropertyType property) {
    int value = 0;
    cufftGetProperty(property, &value);
    return value;
  };
  return absl::StrCat(part(MAJOR_VERSION), ".", part(MINOR_VERSION), ".", part(PATCH_LEVEL));
}

absl::StatusOr<std::unique_ptr<GpuPlan>> MakeCufftPlan(const Problem& problem) {
  auto plan = std::make_unique<CufftPlan>();
  RETURN_IF_ERROR(plan->Make(problem, false));
  return plan;
}

absl::StatusOr<int64_t> CufftWorkBytes(const Problem& problem) {
  CufftPlan plan;
  RETURN_IF_ERROR(plan.Make(problem, true));
  return plan.work_bytes();
}

}  // namespace fftprof
