#include "analysis/predict/prediction.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/measured/rivals.h"
#include "analysis/measured/time_breakdown.h"
#include "analysis/model/thresholds.h"
#include "analysis/verdict/verdict.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

constexpr double kTypicalOverheadUs = 9;

std::optional<std::string> FindObstacle(const PredictedProblem& predicted, const pb::Gpu& gpu) {
  const int capability = 10 * gpu.compute_major() + gpu.compute_minor();
  const Precision precision = predicted.problem.precision;
  // Capability 6.1 has f16 arithmetic, but at a small fraction of the FP32 rate.
  if ((precision == Precision::kBF16 && capability < 80) ||
      (precision == Precision::kF16 && (capability < 53 || capability == 61)))
    return absl::StrCat("this GPU has no fast ", Spell(precision), " arithmetic");
  const double needed =
      static_cast<double>(DataBytes(predicted.problem)) + predicted.forecast.work_bytes;
  if (gpu.memory_bytes() > 0 && needed > static_cast<double>(gpu.memory_bytes())) {
    return absl::StrCat("it needs about ", FormatBytes(needed),
                        " with its work area, and this GPU has ", FormatBytes(gpu.memory_bytes()));
  }
  return std::nullopt;
}

// By the rules for a measured call, where a forecast has the figures that they need.
void JudgeKernels(const PredictedProblem& predicted, PredictedCall& call) {
  const KernelForecast& kernels = predicted.forecast;
  const Verdict* before =
      predicted.measured == nullptr ? nullptr : &predicted.measured->resident_verdict;
  const double headroom = kernels.time_us.value / kernels.chip_us;
  const double share = predicted.traffic.roof_share.value_or(0);
  call.close = true;
  if (!kernels.fills_gpu && share < threshold::kNearRoof) {
    call.bound = Bound::kLatency;
    call.close = false;
  } else if (kernels.dram_bytes == 0) {
    // Nothing that is known of L2 on another GPU could overturn a verdict.
    const bool as_before = before != nullptr && predicted.measured->traffic.in_cache &&
                           before->bound != Bound::kLatency;
    const bool compute = before != nullptr && before->bound == Bound::kCompute;
    call.bound = as_before || compute ? before->bound : Bound::kUnknown;
  } else if (share >= threshold::kNearRoof) {
    call.bound = Bound::kMemoryBandwidth;
    call.close = share < threshold::kNearRoof + threshold::kCloseMargin || kernels.partly_cached ||
                 kernels.basis == Basis::kProblem;
  } else if (before != nullptr && before->bound == Bound::kCompute &&
             share <=
                 std::max(threshold::kBusy, predicted.measured->traffic.roof_share.value_or(0))) {
    call.bound = Bound::kCompute;
    call.close = before->close;
  } else if (kernels.basis == Basis::kProblem
                 ? share < threshold::kFarFromRoof
                 : kernels.basis == Basis::kHeadroom && !predicted.measured->headroom->is_weak() &&
                       headroom <= threshold::kNoHeadroom) {
    call.bound = Bound::kCompute;
  } else if (share >= threshold::kBusy ||
             (kernels.basis == Basis::kHeadroom && headroom >= threshold::kAmpleHeadroom &&
              share >= threshold::kLeastStreamingShare)) {
    call.bound = Bound::kMemoryBandwidth;
  }
}

// `fixed_copy_us` is the part of `memcpy_us` that does not depend on the bytes.
PredictedCall MakeCall(const PredictedProblem& predicted, pb::Scenario scenario, double overhead_us,
                       double memcpy_us = 0, double fixed_copy_us = 0) {
  const Interval& kernel_us = predicted.forecast.time_us;
  const double host_us = overhead_us + memcpy_us;
  PredictedCall call{.scenario = scenario,
                     .wall_us = {kernel_us.low + host_us / kHostFactor, kernel_us.value + host_us,
                                 kernel_us.high + host_us * kHostFactor},
                     .memcpy_us = memcpy_us,
                     .overhead_us = overhead_us};
  JudgeKernels(predicted, call);
  Ledger ledger;
  ledger[call.bound] = {kernel_us.value, "", call.close ? std::optional("") : std::nullopt};
  ledger[Bound::kLatency].time_us += overhead_us + fixed_copy_us;
  ledger[Bound::kTransfer].time_us += memcpy_us - fixed_copy_us;
  const Verdict verdict = Decide(ledger);
  call.bound = verdict.bound;
  call.close = verdict.is_close_call();
  return call;
}

// The source's host is assumed, unless the target's own link was measured.
void AddRoundTrip(const ScenarioResult& trip, const MachineModel& source,
                  const MachineModel& target, PredictedProblem& predicted) {
  const bool pinned = trip.scenario == pb::SCENARIO_ROUND_TRIP_PINNED;
  const auto link_of = [&](const MachineModel& machine) -> const pb::LinkRoof* {
    if (!machine.roofs || (pinned && !machine.roofs->has_pinned())) return nullptr;
    return pinned ? &machine.roofs->pinned() : &machine.roofs->pageable();
  };
  const auto in_kb = static_cast<double>(SpanBytes(predicted.problem, Side::kInput)) / 1e3;
  const auto out_kb = static_cast<double>(SpanBytes(predicted.problem, Side::kOutput)) / 1e3;
  const auto ideal_us = [&](const pb::LinkRoof& link) {
    return LinkMicroseconds(predicted.problem, link);
  };
  const pb::LinkRoof* from = link_of(source);
  const pb::LinkRoof* to = link_of(target);
  // As in a measured verdict, the copies cost what the round trip takes beyond the resident call.
  const double copies_us = std::max(0.0, trip.time.wall_us - predicted.measured->resident.wall_us);
  const double fixed_us =
      std::min(copies_us, from == nullptr ? kTypicalOverheadUs : from->fixed_us());
  double bytes_us = copies_us - fixed_us;
  if (to != nullptr)
    bytes_us = from == nullptr ? ideal_us(*to) : bytes_us * ideal_us(*to) / ideal_us(*from);
  if (target.link_gbs) bytes_us = std::max(bytes_us, (in_kb + out_kb) / *target.link_gbs);
  predicted.calls.push_back(MakeCall(predicted, trip.scenario, predicted.calls[0].overhead_us,
                                     fixed_us + bytes_us, fixed_us));
  predicted.calls.back().measured_us = trip.time.wall_us;
}

PredictedProblem WithResidentCall(const Problem& problem, const Observation* measured,
                                  const KernelForecast& forecast, const MachineModel& target,
                                  double overhead_us) {
  PredictedProblem predicted{
      {.origin = Origin::kPredicted,
       .library = measured ? measured->library : &LibraryOf(DefaultBackend(DeviceKind::kGpu)),
       .spelling = measured ? measured->name() : Spell(problem),
       .problem = problem,
       .gpu = &target.gpu,
       .peaks = target.peaks},
      measured,
      forecast};
  predicted.obstacle = FindObstacle(predicted, target.gpu);
  if (predicted.obstacle) return predicted;
  Traffic& traffic = predicted.traffic;
  traffic.minimum_bytes = static_cast<double>(MinimumBytes(problem));
  traffic.dram_bytes = forecast.dram_bytes;
  traffic.in_cache = forecast.dram_bytes == 0;
  traffic.passes = forecast.dram_bytes / traffic.minimum_bytes;
  traffic.dram_gbs = forecast.dram_bytes / forecast.time_us.value / 1e3;
  if (!traffic.in_cache) traffic.roof_share = traffic.dram_gbs / target.peaks.dram_gbs;
  predicted.calls = {MakeCall(predicted, pb::SCENARIO_RESIDENT, overhead_us)};
  return predicted;
}

// An imported time includes the launch. Where that is much of it, it says little about the kernels.
PredictedProblem PredictOne(const ProblemResult& result, const MachineModel& source,
                            const MachineModel& target) {
  constexpr double kLeastOverFixedCost = 10;
  double overhead_us = result.resident.overhead_us;
  // Time that another process took is no part of a launch.
  if (WasPreempted(result)) overhead_us = ExpectedLaunchMicroseconds(result);
  if (result.is_imported()) overhead_us = kTypicalOverheadUs;
  const bool mostly_launch =
      result.is_imported() &&
      result.resident.wall_us < kLeastOverFixedCost * result.fixed_us.value_or(kTypicalOverheadUs);
  PredictedProblem predicted =
      WithResidentCall(result.problem, &result,
                       mostly_launch ? ForecastKernels(result.problem, target)
                                     : ForecastKernels(result, source, target),
                       target, overhead_us);
  if (predicted.obstacle) return predicted;
  predicted.calls[0].measured_us = result.resident.wall_us;
  for (const pb::Scenario scenario : {pb::SCENARIO_ROUND_TRIP, pb::SCENARIO_ROUND_TRIP_PINNED}) {
    if (const ScenarioResult* trip = result.Find(scenario))
      AddRoundTrip(*trip, source, target, predicted);
  }
  return predicted;
}

// Its launches belong to the step, so the call is its kernels alone.
PredictedProblem PredictTraced(const TransformResult& transform, const MachineModel& source,
                               const MachineModel& target) {
  PredictedProblem predicted = WithResidentCall(
      transform.problem, &transform, ForecastKernels(transform, source, target), target, 0);
  if (!predicted.obstacle) predicted.calls[0].measured_us = transform.resident.kernel_us;
  return predicted;
}

Validation ValidationOf(const MachineModel& source, const MachineModel& target) {
  if (!IsSameArchitecture(source.gpu, target.gpu)) return Validation::kOtherArchitecture;
  // The H100 SXM and the H200, between which docs/figures.md gives the errors.
  const auto was_checked = [](const MachineModel& machine) {
    const Peaks& peaks = machine.peaks;
    return machine.gpu.compute_major() == 9 && machine.gpu.multiprocessors() == 132 &&
           std::abs(peaks.fp32_gflops / 66e3 - 1) < 0.05 && peaks.dram_gbs > 2900 &&
           peaks.dram_gbs < 4500;
  };
  return was_checked(source) && was_checked(target) && source.roofs ? Validation::kValidated
                                                                    : Validation::kSameArchitecture;
}

}  // namespace

const char* Name(Validation validation) {
  static constexpr std::array kNames = {"validated", "same_architecture", "other_architecture",
                                        "rough"};
  return kNames.at(static_cast<size_t>(validation));
}

absl::StatusOr<Prediction> Predict(const Analysis& analysis, const MachineModel& source,
                                   const MachineModel& target, double host_speed) {
  Prediction prediction{.source = source,
                        .target = std::make_shared<MachineModel>(target),
                        .validation = ValidationOf(source, target),
                        .warnings = analysis.warnings()};
  for (const ProblemResult& result : analysis.results()) {
    if (result.on_gpu() && !IsSecondOpinion(result))
      prediction.problems.push_back(PredictOne(result, source, *prediction.target));
  }
  if (std::ranges::any_of(analysis.results(), IsSecondOpinion))
    prediction.warnings.emplace_back(kOnlyUsualLibrary);
  for (const TraceResult& trace : analysis.traces()) {
    prediction.program = ForecastProgram(trace, source, target, host_speed);
    // Steps were checked on far fewer cases than single transforms.
    if (prediction.validation == Validation::kValidated)
      prediction.validation = Validation::kSameArchitecture;
    for (const TransformResult& it : trace.transforms) {
      if (it.has_traffic() && it.resident.kernel_us > 0)
        prediction.problems.push_back(PredictTraced(it, source, *prediction.target));
    }
  }
  // Other kernels may have another bound.
  for (PredictedProblem& problem : prediction.problems) {
    for (PredictedCall& call : problem.calls) {
      call.close |= prediction.validation == Validation::kOtherArchitecture &&
                    (call.bound == Bound::kMemoryBandwidth || call.bound == Bound::kCompute);
    }
  }
  if (prediction.problems.empty() && (!prediction.program || prediction.program->loops.empty()))
    return BadInput(source.origin, " holds no GPU measurement to predict from");
  return prediction;
}

Prediction Predict(const Problem& problem, const MachineModel& target) {
  const double overhead_us =
      target.roofs ? TrustedFixedCost(*target.roofs, target.roofs->launch_and_wait_us())
                   : kTypicalOverheadUs;
  const auto kept = std::make_shared<MachineModel>(target);
  return {.target = kept,
          .problems = {WithResidentCall(problem, nullptr, ForecastKernels(problem, target), *kept,
                                        overhead_us)}};
}

std::optional<std::string> Prediction::obstacle() const {
  if (program && program->memory.fit == Fit::kNo) {
    return absl::StrCat("it needs at least ", FormatBytes(program->memory.least_bytes),
                        ", and this GPU has ", FormatBytes(target->gpu.memory_bytes()));
  }
  const auto found =
      std::ranges::find_if(problems, [](auto& it) { return it.obstacle.has_value(); });
  return found == problems.end() ? std::nullopt : found->obstacle;
}

Interval Prediction::time_us() const {
  if (program && program->main_loop() != nullptr) return program->main_loop()->step_us;
  Interval sum_us;
  for (const PredictedProblem& it : problems) {
    for (const auto end : {&Interval::low, &Interval::value, &Interval::high})
      sum_us.*end += it.calls[0].wall_us.*end;
  }
  return sum_us;
}

std::optional<double> Prediction::speedup() const {
  if (program && program->main_loop() != nullptr) return program->main_loop()->speedup();
  if (!source) return std::nullopt;
  double measured_us = 0;
  for (const PredictedProblem& it : problems) measured_us += *it.calls[0].measured_us;
  return measured_us / time_us().value;
}

Ranking::Ranking(std::vector<Prediction> all) : predictions(std::move(all)) {
  std::ranges::stable_sort(predictions, {}, [](const Prediction& it) {
    return it.obstacle() ? INFINITY : it.time_us().value;
  });
  if (!predictions.empty()) warnings = predictions[0].warnings;
}

}  // namespace fftprof
