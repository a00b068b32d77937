#include "profiler/cpu/cpu_profiler.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/files.h"
#include "core/base/status.h"
#include "core/base/stopwatch.h"
#include "core/capture/capture.h"
#include "core/capture/library.h"
#include "core/capture/variant.h"
#include "core/problem/problem_spec.h"
#include "core/problem/spelling.h"
#include "core/statistics/statistics.h"
#include "profiler/cpu/cpu_planning.h"
#include "profiler/cpu/cpu_rig.h"
#include "profiler/cpu/cpu_timing.h"
#include "profiler/worker/energy.h"
#include "profiler/worker/memory_fit.h"
#include "workloads/host/host_info.h"
#include "workloads/host/rapl.h"
#include "workloads/roofs/cpu_roofs.h"

namespace fftprof {
namespace {

constexpr SamplingRule kRule{.budget_s = 0.25, .uncertainty = 0.01};
// Of the time for planning, what is always left for the transform that is timed in cache.
constexpr double kLeastPlanShare = 0.05;

// The time of one transform with DRAM and other threads out of the way, where it fits the cache.
absl::StatusOr<std::optional<double>> TimeInCache(const Problem& problem, const pb::Cpu& cpu,
                                                  const pb::FftwPlan& like, double limit_s) {
  ProblemSpec spec = SpecOf(problem);
  spec.batch = 1;
  spec.input = spec.output = {};
  ASSIGN_OR_RETURN(Problem small, MakeProblem(spec));
  if (DataBytes(small) > cpu.last_cache_bytes() / 2) return std::nullopt;
  // Tiny transforms stay a batch, or the cost of calling FFTW would count as theirs.
  constexpr int64_t kSmallBatchBytes = 16 << 10;
  small.batch = std::clamp<int64_t>(kSmallBatchBytes / DataBytes(small), 1, problem.batch);
  ASSIGN_OR_RETURN(HostData data, HostData::Allocate(small, 1));
  const bool measure = like.effort() == pb::FftwPlan::EFFORT_MEASURE;
  ASSIGN_OR_RETURN(const BestPlan best, PlanWithin(small, data, 1, measure ? limit_s : 0));
  // A worse plan would be slow for a reason of its own.
  if (best.description.effort() != like.effort()) return std::nullopt;
  data.RestoreInput();
  ASSIGN_OR_RETURN(const std::vector<double> samples,
                   TimePlan(small, best.plan, data, {.budget_s = 0.03, .uncertainty = 0.02}));
  return std::optional(Median(samples) / static_cast<double>(small.batch));
}

absl::StatusOr<double> TimeEmptyCall() {
  ASSIGN_OR_RETURN(const Problem point, MakeProblem({.shape = {1}}));
  ASSIGN_OR_RETURN(HostData data, HostData::Allocate(point, 1));
  ASSIGN_OR_RETURN(const BestPlan best, PlanWithin(point, data, 1, 0));
  data.RestoreInput();
  ASSIGN_OR_RETURN(
      const std::vector<double> samples,
      TimePlan(point, best.plan, data, {.warm_up_s = 0.001, .least_s = 0.001, .budget_s = 0.002}));
  return Median(samples);
}

absl::Status AddCpuEnergy(const Problem& problem, const CpuPlan& plan, HostData& data,
                          pb::Measurement& measurement) {
  Rapl rapl;
  const int repeats = CallsInABurst(problem, measurement);
  return AddEnergy(
      [&] { return rapl.Joules(); },
      [&]() -> absl::StatusOr<double> {
        if (DestroysInput(problem)) data.RestoreInput();
        return TimeRepeated(repeats, [&] { plan.Execute(); });
      },
      "The CPU's energy is unknown, since its RAPL counters in /sys/class/powercap cannot be read. "
      "Most systems allow only root to read them, and virtual machines have none.",
      measurement);
}

}  // namespace

absl::StatusOr<pb::Record> CpuProfiler::Open(int /*device*/) {
  cpu_ = DescribeCpu();
  RETURN_IF_ERROR(OpenCpuLibrary(cpu_));
  pb::Record record;
  *record.mutable_cpu() = cpu_;
  return record;
}

absl::StatusOr<pb::Roofs> CpuProfiler::Calibrate(int threads) {
  return MeasureCpuRoofs(cpu_, threads);
}

absl::StatusOr<pb::Measurement> CpuProfiler::Measure(const Problem& problem,
                                                     const pb::Settings& settings,
                                                     StepReporter report) {
  const auto tell = [&](const char* step) {
    report(absl::StrCat(LibraryOf(LinkedCpuBackend()).title, ": ", step).c_str());
  };
  tell("choosing a thread count");
  const Stopwatch allocating;
  ASSIGN_OR_RETURN(HostData data, HostData::Allocate(problem, cpu_.usable_cpus()));
  data.PoisonOutput();
  const double allocate_us = allocating.Microseconds();
  data.RestoreInput();
  int threads = settings.cpu_threads();
  if (threads == 0) {
    ASSIGN_OR_RETURN(threads, FastestThreadCount(problem, data, cpu_.usable_cpus()));
  }

  tell("planning");
  double estimating_us = 0;
  if (Wants(settings, pb::SCENARIO_FIRST_CALL)) {
    ASSIGN_OR_RETURN(const BestPlan estimated, PlanWithin(problem, data, threads, 0));
    estimating_us = estimated.plan_us;
  }
  const CachedWisdom wisdom(cpu_, problem.precision);
  const Stopwatch planning;
  ASSIGN_OR_RETURN(const BestPlan best,
                   PlanWithin(problem, data, threads, settings.cpu_plan_limit_s()));
  const double plan_left_s = std::max(kLeastPlanShare * settings.cpu_plan_limit_s(),
                                      settings.cpu_plan_limit_s() - planning.Seconds());

  tell("timing");
  pb::Measurement measurement;
  measurement.set_backend(LinkedCpuBackend());
  measurement.set_problem(Spell(problem));
  *measurement.mutable_fftw_plan() = best.description;
  if (wisdom.was_damaged())
    measurement.add_notes("FFTW's cached wisdom was damaged, so its plans were made afresh.");
  data.RestoreInput();
  data.PoisonOutput();
  if (Wants(settings, pb::SCENARIO_FIRST_CALL)) {
    pb::FirstCall& first = *measurement.mutable_first_call();
    const Stopwatch executing;
    best.plan.Execute();
    first.set_execute_us(std::max(1e-3, executing.Microseconds()));
    first.set_allocate_us(allocate_us);
    // A search that ran out of time is fftprof's cost, not that of the plan in use.
    first.set_plan_us(estimating_us);
    if (best.description.effort() == pb::FftwPlan::EFFORT_MEASURE) {
      first.set_plan_us(best.plan_us);
      first.set_plan_cache(best.from_wisdom ? pb::FirstCall::CACHE_WARM
                                            : pb::FirstCall::CACHE_COLD);
    }
  }
  ASSIGN_OR_RETURN(const std::vector<double> samples, TimePlan(problem, best.plan, data, kRule));
  pb::Timing& timing = *measurement.add_timings();
  timing.set_scenario(pb::SCENARIO_RESIDENT);
  timing.mutable_wall_us()->Add(samples.begin(), samples.end());
  ASSIGN_OR_RETURN(const double error, data.Check());
  measurement.set_output_error(error);
  measurement.mutable_conditions()->set_cpu_share(MeasureCpuShare(threads));
  if (settings.energy()) {
    tell("measuring energy");
    RETURN_IF_ERROR(AddCpuEnergy(problem, best.plan, data, measurement));
  }

  ASSIGN_OR_RETURN(const std::optional<double> cached_us,
                   TimeInCache(problem, cpu_, best.description, plan_left_s));
  if (cached_us) measurement.set_cached_transform_us(*cached_us);
  if (!empty_call_us_) {
    ASSIGN_OR_RETURN(empty_call_us_, TimeEmptyCall());
  }
  measurement.set_empty_call_us(*empty_call_us_);
  wisdom.Save();
  return measurement;
}

void CpuProfiler::PlanAhead(const Problem& problem, const pb::Settings& settings) {
  const CachedWisdom wisdom(cpu_, problem.precision);
  SearchAhead(problem, settings.cpu_threads() > 0 ? settings.cpu_threads() : cpu_.usable_cpus(),
              settings.cpu_plan_limit_s());
}

absl::StatusOr<std::unique_ptr<Rig>> CpuProfiler::Build(const pb::Staging& staging) {
  const CachedWisdom wisdom(cpu_, ProblemOf(staging.variant()).precision);
  absl::StatusOr<std::unique_ptr<Rig>> rig =
      MakeCpuRig(staging.variant(), staging.plan_limit_s(), cpu_.usable_cpus());
  wisdom.Save();
  return rig;
}

absl::StatusOr<pb::MemoryLimit> CpuProfiler::FitLimit(const Problem& problem,
                                                      std::optional<int64_t> limit_bytes) {
  return LargestWithin(problem, limit_bytes.value_or(AvailableHostBytes().value_or(0)),
                       [](const Problem&) { return 0; });
}

}  // namespace fftprof
