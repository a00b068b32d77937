#include "workloads/gpu/round_trip.h"

#include <utility>

#include "core/base/status.h"
#include "workloads/cuda/device_check.h"
#include "workloads/host/host_info.h"
#include "workloads/host/output_check.h"

namespace fftprof {

absl::StatusOr<RoundTrip> RoundTrip::Create(GpuWorkload& workload) {
  RoundTrip trip(workload);
  ASSIGN_OR_RETURN(trip.input_, HostBuffer::Allocate(SpanBytes(workload.problem(), Side::kInput)));
  ASSIGN_OR_RETURN(trip.output_,
                   HostBuffer::Allocate(SpanBytes(workload.problem(), Side::kOutput)));
  trip.input_.Poison(UsableCpus());
  trip.output_.Poison(UsableCpus());
  RETURN_IF_ERROR(workload.Reset());
  RETURN_IF_ERROR(
      CopyAsync(trip.input_.data(), workload.input(), trip.input_.size(), cudaMemcpyDeviceToHost));
  RETURN_IF_ERROR(WaitForDevice());
  return trip;
}

absl::Status RoundTrip::PinBuffers() {
  for (const HostBuffer* buffer : {&input_, &output_}) {
    ASSIGN_OR_RETURN(Pin pin, Pin::Create(*buffer));
    pins_.push_back(std::move(pin));
  }
  return absl::OkStatus();
}

absl::Status RoundTrip::Enqueue() const {
  RETURN_IF_ERROR(
      CopyAsync(workload_->input(), input_.data(), input_.size(), cudaMemcpyHostToDevice));
  RETURN_IF_ERROR(workload_->Enqueue());
  return CopyAsync(output_.data(), workload_->output(), output_.size(), cudaMemcpyDeviceToHost);
}

absl::Status RoundTrip::CheckAndClear() {
  ASSIGN_OR_RETURN(const std::vector<Complex> expected, ComputeBinsOnDevice(workload_->problem()));
  RETURN_IF_ERROR(CheckHostOutput(workload_->problem(), expected, output_.data()).status());
  output_.Poison(UsableCpus());
  return absl::OkStatus();
}

}  // namespace fftprof
