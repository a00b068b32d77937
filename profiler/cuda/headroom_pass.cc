#include "profiler/cuda/headroom_pass.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/status.h"
#include "profiler/cuda/nvtx.h"
#include "profiler/gpu/alias_plan.h"

namespace fftprof {
namespace {

// With no DRAM in the way, times hardly vary.
constexpr SamplingRule kAliasedRule{.warm_up_s = 0,
                                    .least_s = 0,
                                    .budget_s = 0.02,
                                    .stable_count = 5,
                                    .most_count = 31,
                                    .uncertainty = 0.01};

absl::StatusOr<std::vector<double>> TimeOnDevice(const GpuCall& call) {
  ASSIGN_OR_RETURN(DeviceTimer timer, DeviceTimer::Create());
  return Sample(kAliasedRule, [&]() -> absl::StatusOr<double> {
    RETURN_IF_ERROR(call.prepare());
    return timer.Microseconds(call.enqueue);
  });
}

}  // namespace

absl::StatusOr<GpuCall> HeadroomPass::AliasedCall(GpuWorkload& workload, int64_t alias_bytes,
                                                  bool shared) {
  constexpr int64_t kAlignment = 65536;
  const Problem& problem = workload.problem();
  const std::array<int64_t, 3> lengths = {
      BufferBytes(problem, Side::kInput),
      problem.in_place ? 0 : BufferBytes(problem, Side::kOutput), workload.work_bytes()};
  std::array<std::byte*, 3> starts{};
  for (size_t i = 0; i < lengths.size(); ++i) {
    std::unique_ptr<AliasedBuffer>& buffer = buffers_[{alias_bytes, shared ? 0 : i}];
    if (buffer == nullptr) {
      ASSIGN_OR_RETURN(buffer, AliasedBuffer::Create(gpu_.index(), alias_bytes,
                                                     gpu_.memory_bytes() + alias_bytes));
    }
    // In one allocation, the three start apart, so that no kernel writes what it is reading.
    const int64_t offset =
        shared ? static_cast<int64_t>(i) * (alias_bytes / 3 / kAlignment * kAlignment) : 0;
    RETURN_IF_ERROR(buffer->Cover(std::max(alias_bytes, offset + lengths[i])));
    starts[i] = buffer->data() + offset;
  }
  if (problem.in_place) starts[1] = starts[0];
  return GpuCall{
      "aliased",
      [&workload, starts, alias_bytes] { return workload.FillWithNoise(starts[0], alias_bytes); },
      [&workload, starts] { return workload.EnqueueOn(starts[0], starts[1], starts[2]); }};
}

absl::Status HeadroomPass::Measure(GpuWorkload& workload, pb::Measurement& measurement) {
  if (DataBytes(workload.problem()) + workload.work_bytes() <= gpu_.l2_bytes())
    return absl::OkStatus();
  const NvtxRange range("headroom");
  const auto give_up = [&](const absl::Status& cause) {
    measurement.mutable_aliasing_unavailable()->set_cause(Message(cause));
    return absl::OkStatus();
  };
  if (workload.own_work_bytes() > 0)
    return give_up(Failed("the library allocates its work area itself"));
  const absl::StatusOr<int64_t> granularity = AliasGranularity(gpu_.index());
  if (!granularity.ok()) return give_up(granularity.status());
  const absl::StatusOr<AliasPlan> plan = PlanAliases(gpu_.l2_bytes(), *granularity);
  if (!plan.ok()) return give_up(plan.status());
  for (const int64_t alias_bytes : plan->sizes) {
    const absl::StatusOr<GpuCall> call = AliasedCall(workload, alias_bytes, plan->shared);
    if (!call.ok()) return give_up(call.status());
    ASSIGN_OR_RETURN(const std::vector<double> device_us, TimeOnDevice(*call));
    pb::AliasedRun& run = *measurement.add_aliased_runs();
    run.set_alias_bytes(alias_bytes);
    run.set_shared(plan->shared);
    run.mutable_device_us()->Add(device_us.begin(), device_us.end());
  }
  return absl::OkStatus();
}

}  // namespace fftprof
