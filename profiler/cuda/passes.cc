#include "profiler/cuda/passes.h"

#include <dlfcn.h>

#include <vector>

#include "core/base/status.h"
#include "core/base/stopwatch.h"
#include "profiler/cuda/activity_tracer.h"
#include "profiler/cuda/nvtx.h"
#include "profiler/gpu/cupti_outcome.h"
#include "workloads/cuda/runtime.h"

namespace fftprof {
namespace {

absl::Status EnqueueAndWait(const GpuCall& call) {
  RETURN_IF_ERROR(call.enqueue());
  return WaitForDevice();
}

absl::Status RunInRange(const GpuCall& call, const char* range_name) {
  RETURN_IF_ERROR(call.prepare());
  const NvtxRange range(range_name);
  return EnqueueAndWait(call);
}

}  // namespace

absl::Status TimeCall(const GpuCall& call, const SamplingRule& rule, bool on_device,
                      pb::Timing& timing) {
  const NvtxRange range("timing");
  ASSIGN_OR_RETURN(DeviceTimer timer, DeviceTimer::Create());
  // Events slow a call, so the two clocks time separate calls, in turn so that both see any drift.
  std::vector<double> device_us;
  const auto sample = [&]() -> absl::StatusOr<double> {
    if (on_device) {
      RETURN_IF_ERROR(call.prepare());
      ASSIGN_OR_RETURN(device_us.emplace_back(), timer.Microseconds(call.enqueue));
    }
    RETURN_IF_ERROR(call.prepare());
    const Stopwatch stopwatch;
    RETURN_IF_ERROR(EnqueueAndWait(call));
    return stopwatch.Microseconds();
  };
  ASSIGN_OR_RETURN(const std::vector<double> wall_us, Sample(rule, sample));
  timing.mutable_wall_us()->Add(wall_us.begin(), wall_us.end());
  if (on_device) {
    timing.mutable_device_us()->Add(device_us.end() - std::ssize(wall_us), device_us.end());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<pb::Trace>> TraceCall(const GpuCall& call, int count, bool warm_up,
                                                   pb::Measurement& measurement) {
  const NvtxRange range("tracing");
  absl::Status ran;
  std::variant<ActivityLog, CuptiFault> outcome = TraceActivity([&] {
    if (warm_up) ran = RunInRange(call, "warm-up");
    for (int i = 0; i < count && ran.ok(); ++i) ran = RunInRange(call, call.name);
  });
  RETURN_IF_ERROR(ran);
  if (const auto* log = std::get_if<ActivityLog>(&outcome)) {
    pb::Trace trace = AttributeToRanges(*log, call.name);
    if (!trace.calls().empty()) return std::optional(std::move(trace));
    outcome = CuptiFault{.detail = absl::StrCat("it delivered no whole call, and lost ",
                                                trace.lost_records(), " records")};
  }
  *measurement.mutable_trace_unavailable() = ExplainCupti(std::get<CuptiFault>(outcome));
  return std::nullopt;
}

absl::Status CounterPass::Count(const GpuCall& call, pb::Measurement& measurement) {
  const NvtxRange range("counting");
  std::optional<CuptiFault> fault = ClaimCupti();
  if (!fault && !counter_) counter_ = RangeCounter::Create(RTLD_DEFAULT);
  while (!fault && !(fault = counter_->fault())) {
    counter_->StartPass();
    absl::Status ran = call.prepare();
    ran.Update(call.enqueue());
    ran.Update(call.prepare());
    counter_->OpenRange();
    ran.Update(call.enqueue());
    const std::optional<Counts> counts = counter_->EndPass();
    ran.Update(WaitForDevice());
    if (!ran.ok()) counter_->Restart();
    RETURN_IF_ERROR(ran);
    if (!counts) continue;
    StoreCounts(*counts, measurement);
    return absl::OkStatus();
  }
  *measurement.mutable_counters_unavailable() = ExplainCupti(*fault);
  return absl::OkStatus();
}

}  // namespace fftprof
