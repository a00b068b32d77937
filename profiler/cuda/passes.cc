#include "profiler/cuda/passes.h"

#include <vector>

#include "core/status.h"
#include "core/stopwatch.h"
#include "profiler/cuda/activity_tracer.h"
#include "profiler/cuda/cupti_status.h"
#include "profiler/cuda/nvtx.h"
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
  const absl::StatusOr<ActivityLog> log = TraceActivity([&] {
    if (warm_up) ran = RunInRange(call, "warm-up");
    for (int i = 0; i < count && ran.ok(); ++i) ran = RunInRange(call, call.name);
  });
  RETURN_IF_ERROR(ran);
  absl::Status cause = log.status();
  if (log.ok()) {
    pb::Trace trace = AttributeToRanges(*log, call.name);
    if (!trace.calls().empty()) return std::optional(std::move(trace));
    cause = Failed("it delivered no whole call, and lost ", trace.lost_records(), " records");
  }
  *measurement.mutable_trace_unavailable() = ExplainCupti(cause);
  return std::nullopt;
}

absl::Status CounterPass::Count(const GpuCall& call, pb::Measurement& measurement) {
  const NvtxRange range("counting");
  if (!reader_) reader_ = CounterReader::Create(device_);
  if (reader_->ok()) {
    absl::Status ran;
    const auto prepare = [&] {
      ran.Update(call.prepare());
      ran.Update(call.enqueue());
      ran.Update(call.prepare());
    };
    const absl::StatusOr<pb::Counters> counters =
        (**reader_)->Count(prepare, [&] { ran.Update(call.enqueue()); });
    ran.Update(WaitForDevice());
    RETURN_IF_ERROR(ran);
    if (counters.ok()) {
      *measurement.mutable_counters() = *counters;
      return absl::OkStatus();
    }
    reader_ = counters.status();
  }
  *measurement.mutable_counters_unavailable() = ExplainCupti(reader_->status());
  return absl::OkStatus();
}

}  // namespace fftprof
