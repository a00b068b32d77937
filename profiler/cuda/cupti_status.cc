#include "profiler/cuda/cupti_status.h"

#include "core/status.h"

namespace fftprof {
namespace {

absl::StatusCode CodeOf(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return absl::StatusCode::kPermissionDenied;
    case CUPTI_ERROR_HARDWARE_BUSY:
      return absl::StatusCode::kUnavailable;
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return absl::StatusCode::kAlreadyExists;
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
      return absl::StatusCode::kUnimplemented;
    default:
      return absl::StatusCode::kInternal;
  }
}

}  // namespace

absl::Status CuptiStatus(CUptiResult result, const char* call) {
  if (result == CUPTI_SUCCESS) return absl::OkStatus();
  const char* name = "an unknown error";
  cuptiGetResultString(result, &name);
  return {CodeOf(result), absl::StrCat(call, " gave ", name)};
}

pb::Unavailable ExplainCupti(const absl::Status& status) {
  pb::Unavailable explanation;
  const auto explain = [&](const char* cause, const char* remedy) {
    explanation.set_cause(absl::StrCat(cause, " (", status.message(), ")"));
    explanation.set_remedy(remedy);
  };
  if (absl::IsPermissionDenied(status)) {
    explain("the driver denies them to this user",
            "Run as root or with CAP_SYS_ADMIN (docker run --cap-add SYS_ADMIN), or have an "
            "administrator load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0.");
  } else if (absl::IsUnavailable(status)) {
    explain("another program holds them",
            "Pause DCGM with `dcgmi profile --pause`, or wait for the other profiler to end.");
  } else if (absl::IsAlreadyExists(status)) {
    explain("another profiler is attached", "Run fftprof outside nsys, ncu and debuggers.");
  } else if (absl::IsUnimplemented(status)) {
    explain("this GPU, its mode or this CUPTI does not offer them",
            "Counters need a Turing or later GPU and CUDA 12.6.2 or later, without MPS or "
            "confidential computing.");
  } else {
    explain("CUPTI failed",
            "Check that the driver is at least as new as the CUDA toolkit, and that DCGM or "
            "another profiler is not running.");
  }
  return explanation;
}

}  // namespace fftprof
