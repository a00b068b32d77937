#include "profiler/cuda/gpu_profiler.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/stopwatch.h"
#include "core/capture/capture.h"
#include "core/capture/library.h"
#include "core/capture/names.h"
#include "core/problem/spelling.h"
#include "core/statistics/statistics.h"
#include "profiler/cuda/activity_tracer.h"
#include "profiler/cuda/nvtx.h"
#include "profiler/gpu/jit_cache.h"
#include "profiler/worker/energy.h"
#include "profiler/worker/launcher.h"
#include "profiler/worker/memory_fit.h"
#include "workloads/cuda/device.h"
#include "workloads/cuda/device_check.h"
#include "workloads/cuda/roof_kernels.h"
#include "workloads/cufft/cufft_plan.h"
#include "workloads/gpu/gpu_rig.h"
#include "workloads/gpu/loop.h"
#include "workloads/gpu/replica_rig.h"
#include "workloads/gpu/round_trip.h"
#include "workloads/roofs/gpu_roofs.h"
#include "workloads/vkfft/vkfft_plan.h"

namespace fftprof {
namespace {

constexpr SamplingRule kResidentRule{.budget_s = 0.1, .least_count = 5};
// Copies are at the host's mercy, and their medians settle slowly.
constexpr SamplingRule kRoundTripRule{.uncertainty = 0.02};

// Room for cuFFT's tables, CUPTI's buffers and the rounding of allocations.
constexpr int64_t kReserveBytes = int64_t{256} << 20;

// Runs one phase of the first call in an NVTX range, and adds its time.
template <typename Work>
auto Phase(const char* name, double& microseconds, Work work) {
  const NvtxRange range(name);
  const Stopwatch stopwatch;
  auto result = work();
  microseconds = stopwatch.Microseconds();
  return result;
}

// Traces as many calls as fit a short budget.
absl::Status AddTrace(const GpuCall& call, int most_calls, pb::Timing& timing,
                      pb::Measurement& measurement) {
  constexpr double kBudgetUs = 15'000;
  const double call_us = Median({timing.wall_us().begin(), timing.wall_us().end()});
  const int count = static_cast<int>(std::clamp<double>(kBudgetUs / call_us, 1, most_calls));
  // The first traced call pays for CUPTI's buffers, which only a long call can absorb.
  const bool warm_up = call_us < 3 * kBudgetUs;
  ASSIGN_OR_RETURN(std::optional<pb::Trace> trace, TraceCall(call, count, warm_up, measurement));
  if (trace) *timing.mutable_trace() = *std::move(trace);
  return absl::OkStatus();
}

// An empty kernel shows the fixed part of every kernel's time, and the local memory that is
// reserved even when nothing spills.
absl::Status TraceEmptyKernel(pb::Measurement& measurement) {
  const GpuCall empty{"empty kernel", WaitForDevice,
                      [] { return CudaStatus(LaunchEmpty(), "launching an empty kernel"); }};
  ASSIGN_OR_RETURN(std::optional<pb::Trace> trace, TraceCall(empty, 3, true, measurement));
  if (trace) *measurement.mutable_empty_kernel() = *std::move(trace);
  return absl::OkStatus();
}

absl::Status MeasureRoundTrips(GpuWorkload& workload, const pb::Settings& settings,
                               StepReporter report, pb::Measurement& measurement) {
  std::optional<RoundTrip> trip;
  for (const pb::Scenario scenario : {pb::SCENARIO_ROUND_TRIP, pb::SCENARIO_ROUND_TRIP_PINNED}) {
    if (!Wants(settings, scenario)) continue;
    const bool pinned = scenario == pb::SCENARIO_ROUND_TRIP_PINNED;
    report(pinned ? "timing round trips from pinned memory" : "timing round trips");
    if (!trip) {
      ASSIGN_OR_RETURN(trip, RoundTrip::Create(workload));
    }
    if (const absl::Status locked = pinned ? trip->PinBuffers() : absl::OkStatus(); !locked.ok()) {
      measurement.add_notes(absl::StrCat("round_trip_pinned was skipped, since the host would not ",
                                         "pin the buffers: ", locked.message()));
      continue;
    }
    const GpuCall call{Name(scenario), WaitForDevice, [&] { return trip->Enqueue(); }};
    pb::Timing& timing = *measurement.add_timings();
    timing.set_scenario(scenario);
    RETURN_IF_ERROR(TimeCall(call, kRoundTripRule, false, timing));
    RETURN_IF_ERROR(AddTrace(call, 3, timing, measurement));
    RETURN_IF_ERROR(trip->CheckAndClear());
  }
  return absl::OkStatus();
}

absl::Status MeasureLoop(GpuWorkload& workload, pb::Measurement& measurement) {
  // A loop's time grows in step with its length, so a part of a long one is enough.
  constexpr int64_t kMostTimed = 4096;
  constexpr int64_t kMostTraced = 32;
  const absl::StatusOr<Loop> loop = Loop::Create(measurement.backend(), workload);
  if (IsBadInput(loop.status())) {
    measurement.add_notes(
        absl::StrCat(measurement.problem(), ": loop was skipped: ", loop.status().message()));
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(loop.status());
  const auto first = [&](int64_t count) {
    return GpuCall{Name(pb::SCENARIO_LOOP), [&] { return workload.RestoreInput(); },
                   [&loop, count] { return loop->Enqueue(count); }};
  };
  Problem timed = workload.problem();
  timed.batch = std::min(timed.batch, kMostTimed);
  pb::Timing& timing = *measurement.add_timings();
  timing.set_scenario(pb::SCENARIO_LOOP);
  timing.set_timed_transforms(timed.batch);
  timing.set_traced_transforms(std::min(timed.batch, kMostTraced));
  RETURN_IF_ERROR(workload.Reset());
  RETURN_IF_ERROR(TimeCall(first(timed.batch), kResidentRule, false, timing));
  RETURN_IF_ERROR(CheckOnDevice(timed, workload.output()).status());
  return AddTrace(first(timing.traced_transforms()), 1, timing, measurement);
}

absl::Status AddGpuEnergy(GpuWorkload& workload, const Nvml& nvml, pb::Measurement& measurement) {
  const int calls = CallsInABurst(workload.problem(), measurement);
  const auto burst = [&]() -> absl::StatusOr<double> {
    RETURN_IF_ERROR(workload.RestoreInput());
    const Stopwatch stopwatch;
    for (int call = 0; call < calls; ++call) RETURN_IF_ERROR(workload.Enqueue());
    RETURN_IF_ERROR(WaitForDevice());
    return stopwatch.Microseconds() / calls;
  };
  return AddEnergy([&] { return nvml.Joules(); }, burst,
                   "The GPU's energy is unknown, since NVML has no counter for it. That needs a "
                   "whole GPU of the Volta generation or later.",
                   measurement);
}

}  // namespace

absl::StatusOr<pb::Record> GpuProfiler::Open(int device) {
  // No NVTX range here: the first one wakes CUPTI, which would take over part of this time.
  const Stopwatch stopwatch;
  ASSIGN_OR_RETURN(const int count, CountDevices());
  device = ChooseDevice(device, count);
  RETURN_IF_ERROR(OpenDevice(device));
  context_us_ = stopwatch.Microseconds();

  ASSIGN_OR_RETURN(gpu_, DescribeDevice(device));
  gpu_.set_cufft_version(CufftVersion());
  if (const absl::StatusOr<std::string> version = VkfftVersion(); version.ok())
    gpu_.set_vkfft_version(*version);
  nvml_.emplace(gpu_.uuid());
  headroom_.emplace(gpu_);
  if (const auto version = nvml_->DriverVersion()) gpu_.set_driver_version(*version);
  if (const auto version = CuptiApiVersion()) gpu_.set_cupti_api_version(*version);
  pb::Record record;
  *record.mutable_gpu() = gpu_;
  return record;
}

absl::StatusOr<pb::Roofs> GpuProfiler::Calibrate(int /*threads*/) {
  const NvtxRange range("roofs");
  const pb::Conditions before = nvml_->ReadConditions();
  ASSIGN_OR_RETURN(pb::Roofs roofs, MeasureGpuRoofs(gpu_));
  pb::Conditions& conditions = *roofs.mutable_conditions() = nvml_->ReadConditions();
  if (before.other_processes() > conditions.other_processes()) {
    conditions.set_other_processes(before.other_processes());
  }
  // For `trace`, which runs nothing of its own in the program.
  pb::Measurement empty;
  RETURN_IF_ERROR(TraceEmptyKernel(empty));
  if (empty.has_empty_kernel()) *roofs.mutable_empty_kernel() = empty.empty_kernel();
  return roofs;
}

absl::StatusOr<GpuWorkload> GpuProfiler::MakeFirstCall(pb::Backend backend, const Problem& problem,
                                                       pb::FirstCall& first) const {
  ASSIGN_OR_RETURN(const int64_t free_bytes, FreeDeviceBytes());
  if (DataBytes(problem) > free_bytes) return absl::ResourceExhaustedError("out of GPU memory");
  double plan_us = 0;
  double allocate_us = 0;
  double execute_us = 0;
  ASSIGN_OR_RETURN(std::unique_ptr<GpuPlan> plan,
                   Phase("planning", plan_us, [&] { return MakeGpuPlan(backend, problem); }));
  ASSIGN_OR_RETURN(GpuWorkload workload, Phase("allocation", allocate_us, [&] {
                     return GpuWorkload::Allocate(problem, std::move(plan));
                   }));
  RETURN_IF_ERROR(workload.Reset());
  RETURN_IF_ERROR(Phase("first execution", execute_us, [&] {
    const absl::Status enqueued = workload.Enqueue();
    return enqueued.ok() ? WaitForDevice() : enqueued;
  }));
  first.set_context_us(context_us_);
  first.set_plan_us(plan_us);
  first.set_allocate_us(allocate_us);
  first.set_execute_us(execute_us);
  return workload;
}

absl::StatusOr<pb::Measurement> GpuProfiler::Measure(const Problem& problem,
                                                     const pb::Settings& settings,
                                                     StepReporter report) {
  pb::Measurement measurement;
  measurement.set_backend(settings.backend());
  measurement.set_problem(Spell(problem));
  const NvtxRange range(measurement.problem().c_str());

  report("planning");
  std::optional<JitCacheWatch> jit_cache;
  if (Wants(settings, pb::SCENARIO_FIRST_CALL)) jit_cache.emplace();
  pb::FirstCall first;
  if (std::exchange(has_planned_, true)) first.set_shared_process(true);
  ASSIGN_OR_RETURN(GpuWorkload workload, MakeFirstCall(measurement.backend(), problem, first));
  measurement.set_work_area_bytes(workload.work_bytes() + workload.own_work_bytes());
  if (jit_cache) {
    if (const auto state = jit_cache->State();
        state && LibraryOf(settings.backend()).has_known_kernels)
      first.set_plan_cache(*state);
    *measurement.mutable_first_call() = first;
  }

  report("timing on the GPU");
  const GpuCall resident{Name(pb::SCENARIO_RESIDENT), [&] { return workload.RestoreInput(); },
                         [&] { return workload.Enqueue(); }};
  pb::Timing& timing = *measurement.add_timings();
  timing.set_scenario(pb::SCENARIO_RESIDENT);
  RETURN_IF_ERROR(TimeCall(resident, kResidentRule, true, timing));
  *measurement.mutable_conditions() = nvml_->ReadConditions();
  // After the timing, so that it also shows that the timed calls had their input.
  ASSIGN_OR_RETURN(const double error, CheckOnDevice(problem, workload.output()));
  measurement.set_output_error(error);
  RETURN_IF_ERROR(AddTrace(resident, 7, timing, measurement));
  RETURN_IF_ERROR(TraceEmptyKernel(measurement));
  if (settings.headroom()) {
    report("timing with DRAM out of the way");
    RETURN_IF_ERROR(headroom_->Measure(workload, measurement));
  }

  RETURN_IF_ERROR(MeasureRoundTrips(workload, settings, report, measurement));
  if (Wants(settings, pb::SCENARIO_LOOP)) {
    report("timing a loop");
    RETURN_IF_ERROR(MeasureLoop(workload, measurement));
  }
  // Late, since it leaves the GPU hot and perhaps slowed by its power limit.
  if (settings.energy()) {
    report("measuring energy");
    RETURN_IF_ERROR(AddGpuEnergy(workload, *nvml_, measurement));
  }
  if (settings.counters() != pb::COUNTERS_OFF) {
    report("reading counters");
    RETURN_IF_ERROR(counters_.Count(resident, measurement));
  }
  for (pb::Timing& traced : *measurement.mutable_timings()) {
    if (first.shared_process() && traced.has_trace()) ForgetNamesInGraphs(*traced.mutable_trace());
  }
  return measurement;
}

absl::StatusOr<std::unique_ptr<Rig>> GpuProfiler::Build(const pb::Staging& staging) {
  has_planned_ = true;
  return staging.variant().has_replica() ? MakeReplicaRig(staging.variant(), gpu_)
                                         : MakeGpuRig(staging.variant());
}

absl::StatusOr<pb::MemoryLimit> GpuProfiler::FitLimit(const Problem& problem,
                                                      std::optional<int64_t> limit_bytes) {
  has_planned_ = true;
  ASSIGN_OR_RETURN(const int64_t free_bytes, FreeDeviceBytes());
  return LargestWithin(problem,
                       limit_bytes.value_or(std::max<int64_t>(0, free_bytes - kReserveBytes)),
                       GpuWorkBytes);
}

absl::StatusOr<pb::MemoryFit> GpuProfiler::Fit(const Problem& problem) {
  ASSIGN_OR_RETURN(const int64_t free_bytes, FreeDeviceBytes());
  const auto needed = [](const Problem& trial) {
    // cuFFT may refuse to size what it could never run; one copy of the input is then typical.
    return DataBytes(trial) + kReserveBytes +
           GpuWorkBytes(trial).value_or(SpanBytes(trial, Side::kInput));
  };
  pb::MemoryFit fit;
  fit.set_needed_bytes(needed(problem));
  fit.set_available_bytes(free_bytes);
  fit.set_largest_batch(LargestBatch(problem, [&](const Problem& trial) {
    return DataBytes(trial) <= free_bytes && needed(trial) <= free_bytes;
  }));
  return fit;
}

}  // namespace fftprof
