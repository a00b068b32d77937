#include "analysis/predict/kernel_forecast.h"

#include <algorithm>
#include <cmath>

#include "analysis/model/plan_model.h"
#include "analysis/model/thresholds.h"

namespace fftprof {
namespace {

// The exponent p. Time that C and D do not explain at the least one is put down to DRAM working
// below its roof.
constexpr double kLeastOverlap = 2.5;
constexpr double kTypicalOverlap = 3;
constexpr double kMostOverlap = 60;
// Units on the chip hide each other less well.
constexpr double kChipOverlap = 2;

// Even at the DRAM roof, the chip was never seen to need much less than this share of the time.
constexpr double kLeastChipShare = 0.3;

// An FFT is mostly additions, so FP64 units need longer than its nominal FLOPs at their roof.
constexpr double kFp64TimePerNominal = 1.5;
// However little it does, a kernel takes about this many cycles.
constexpr double kShortestKernelCycles = 4000;

// Parts of an interval's half-width, as natural logarithms.
namespace width {
constexpr double kRepeat = 0.03;
constexpr double kPerBandwidthRatio = 0.12;
constexpr double kPerBandwidthRatioWithoutHeadroom = 0.25;
constexpr double kPerChipRatio = 0.15;
constexpr double kShortCall = 0.08;
constexpr double kPartlyCached = 0.10;
constexpr double kUnknownBytes = 0.25;
constexpr double kOtherArchitecture = 0.25;
constexpr double kOlderCufft = 0.40;
constexpr double kBareProblem = 0.35;
}  // namespace width
constexpr double kShortCallUs = 30;

double Norm(double a, double b, double p) {
  const double larger = std::max(a, b);
  return larger <= 0 ? 0
                     : larger * std::pow(std::pow(a / larger, p) + std::pow(b / larger, p), 1 / p);
}

// The b for which Norm(a, b, p) is `whole`.
double Remainder(double whole, double a, double p) {
  return a >= whole ? 0 : whole * std::pow(1 - std::pow(a / whole, p), 1 / p);
}

double SolveOverlap(double time_us, double chip_us, double dram_us) {
  double low = kLeastOverlap;
  double high = kMostOverlap;
  for (int step = 0; step < 40; ++step) {
    const double middle = std::sqrt(low * high);
    (Norm(chip_us, dram_us, middle) > time_us ? low : high) = middle;
  }
  return low;
}

double Fp64Microseconds(const Problem& problem, const PlanModel& plan,
                        const MachineModel& machine) {
  if (problem.precision != Precision::kF64) return 0;
  return kFp64TimePerNominal * plan.arithmetic_factor * NominalFlops(problem) /
         machine.peaks.fp64_gflops / 1e3;
}

// The target's time over the source's for work on the chip, kernel by kernel.
double ChipRatio(const Observation& measured, const PlanModel& plan, const MachineModel& source,
                 const MachineModel& target) {
  const auto ratio = [&](double blocks) {
    return source.CyclesPerMicrosecond(blocks) / target.CyclesPerMicrosecond(blocks);
  };
  double before_us = 0;
  double after_us = 0;
  for (const KernelResult& kernel : measured.kernels.value_or(std::vector<KernelResult>())) {
    before_us += kernel.time_us;
    after_us += kernel.time_us * ratio(static_cast<double>(kernel.record->blocks()));
  }
  return before_us > 0 ? after_us / before_us : ratio(plan.blocks);
}

// FP64 rates differ far more between cards than the rest of the chip, so they are scaled apart.
double ChipOnTarget(double chip_us, const Observation& measured, const PlanModel& plan,
                    const PlanModel& new_plan, const MachineModel& source,
                    const MachineModel& target) {
  const pb::Counters* counters = measured.counters;
  const bool counted = measured.traffic.source == ByteSource::kCounters &&
                       counters->fp64_percent() > 0 &&
                       measured.problem.precision == Precision::kF64;
  const double fp64_us =
      std::min(chip_us, counted ? counters->fp64_percent() / 100 * counters->range_ns() / 1e3
                                : Fp64Microseconds(measured.problem, plan, source));
  return Norm(Remainder(chip_us, fp64_us, kChipOverlap) *
                  ChipRatio(measured, plan, source, target) * new_plan.chip_cycles /
                  plan.chip_cycles,
              fp64_us * new_plan.arithmetic_factor / plan.arithmetic_factor *
                  source.peaks.fp64_gflops / target.peaks.fp64_gflops,
              kChipOverlap);
}

bool FillsGpu(const Observation& measured, const PlanModel& plan, const MachineModel& target) {
  if (!measured.kernels) return plan.blocks >= target.gpu.multiprocessors();
  double lead_us = 0;
  for (const KernelResult& kernel : *measured.kernels)
    lead_us +=
        kernel.record->blocks() >= target.gpu.multiprocessors() ? kernel.time_us : -kernel.time_us;
  return lead_us >= 0;
}

double ShareOfL2(const Problem& problem, double work_bytes, const pb::Gpu& gpu) {
  return (static_cast<double>(DataBytes(problem)) + work_bytes) /
         static_cast<double>(std::max<int64_t>(1, gpu.l2_bytes()));
}

bool IsPartlyCached(double share_of_l2) {
  return share_of_l2 > threshold::kSurelyCached && share_of_l2 < threshold::kSurelyStreamed;
}

double ArchitectureWidth(const pb::Gpu& source, const pb::Gpu& target) {
  if (IsSameArchitecture(source, target)) return 0;
  return width::kOtherArchitecture +
         (HasOldKernels(source) != HasOldKernels(target) ? width::kOlderCufft : 0);
}

Interval Around(double value, double half_width) {
  return {value / std::exp(half_width), value, value * std::exp(half_width)};
}

// Whatever the plan, data that does not fit L2 crosses DRAM once.
void KeepAbovePinRate(const Problem& problem, const MachineModel& target,
                      KernelForecast& forecast) {
  const double pin_gbs = std::max(target.peaks.dram_gbs, target.gpu.datasheet_dram_gbs());
  const double streamed = static_cast<double>(MinimumBytes(problem) - 2 * target.gpu.l2_bytes());
  Interval& time_us = forecast.time_us;
  time_us.low = std::max(
      time_us.low, std::min(streamed / pin_gbs / 1e3, time_us.value / std::exp(width::kRepeat)));
}

// The DRAM bytes on the target: the same, unless another L2 holds the data or no longer does.
void PlaceData(const Observation& measured, double moved_bytes, double dram_bytes,
               const MachineModel& source, const MachineModel& target, KernelForecast& forecast) {
  const double before = ShareOfL2(measured.problem, forecast.work_bytes, source.gpu);
  const double after = ShareOfL2(measured.problem, forecast.work_bytes, target.gpu);
  forecast.dram_bytes = dram_bytes;
  if (after < before && after <= threshold::kFitsCache) forecast.dram_bytes = 0;
  if (after > before && after > threshold::kFitsCache && measured.traffic.in_cache)
    forecast.dram_bytes = moved_bytes;
  forecast.partly_cached = after != before && (IsPartlyCached(before) || IsPartlyCached(after));
}

// The arrays are taken to be real or complex ones of the problem's size, and the kernel to go over
// as many as its time allows. A kernel with time for more than these few computes.
double BytesOverArrays(const Problem& problem, double time_us, const MachineModel& source) {
  constexpr double kMostArrays = 6;
  const double array_bytes =
      static_cast<double>(MinimumBytes(problem)) / (problem.type == TransformType::kC2C ? 4 : 2);
  const double room_bytes = time_us * source.peaks.dram_gbs * 1e3;
  const double arrays = std::floor(room_bytes / array_bytes + 0.1);
  // One that is too short for a pass works on smaller arrays.
  return arrays < 2 ? room_bytes / 2
                    : std::min(room_bytes, std::min(arrays, kMostArrays) * array_bytes);
}

// The DRAM bytes of a kernel that is no known transform, on the source and on the target.
std::optional<std::pair<double, double>> BytesOfOtherKernel(double time_us,
                                                            std::optional<double> counted_bytes,
                                                            const Observation* beside,
                                                            const MachineModel& source,
                                                            const MachineModel& target) {
  if (beside == nullptr || !beside->has_problem())
    return counted_bytes ? std::optional(std::pair(*counted_bytes, *counted_bytes)) : std::nullopt;
  const auto modelled = [&](const MachineModel& it) {
    const bool streams = ShareOfL2(beside->problem, 0, it.gpu) > threshold::kFitsCache;
    return streams ? BytesOverArrays(beside->problem, time_us, source) : 0;
  };
  if (!counted_bytes) return std::pair(modelled(source), modelled(target));
  // Only the model can tell what another L2 would hold.
  return std::pair(*counted_bytes,
                   modelled(source) == modelled(target) ? *counted_bytes : modelled(target));
}

}  // namespace

const char* Name(Basis basis) {
  if (basis == Basis::kHeadroom) return "headroom";
  return basis == Basis::kTime ? "measured_time" : "problem";
}

KernelForecast ForecastKernels(const Observation& measured, const MachineModel& source,
                               const MachineModel& target) {
  // The kernels of cuFFT 8 and of later releases say less of each other than the problem does.
  if (HasOldKernels(source.gpu) != HasOldKernels(target.gpu))
    return ForecastKernels(measured.problem, target);
  const Traffic& traffic = measured.traffic;
  const PlanModel plan = ModelPlan(measured.problem, source.gpu);
  const double time_us = std::max(measured.resident.kernel_us, 1e-3);
  const double moved_bytes = measured.kernels ? traffic.moved_bytes : plan.moved_bytes;
  const double known_bytes = traffic.source == ByteSource::kCounters || measured.kernels
                                 ? traffic.dram_bytes
                                 : moved_bytes;
  const double dram_bytes = traffic.in_cache ? 0 : known_bytes;
  const double source_gbs = source.peaks.dram_gbs;
  const double roof_us = std::min(time_us, dram_bytes / source_gbs / 1e3);

  const bool has_headroom = measured.headroom && !traffic.in_cache;
  const double chip_us = std::max(kLeastChipShare * time_us,
                                  has_headroom ? time_us - measured.headroom->saved_us
                                               : Remainder(time_us, roof_us, kTypicalOverlap));
  const double overlap =
      traffic.in_cache ? kTypicalOverlap : SolveOverlap(time_us, chip_us, roof_us);
  const double dram_us = std::max(roof_us, Remainder(time_us, chip_us, overlap));

  // With other limits, cuFFT makes another plan.
  const PlanModel new_plan = ModelPlan(measured.problem, target.gpu);
  const double more_passes = new_plan.moved_bytes / plan.moved_bytes;
  KernelForecast forecast{
      .basis = has_headroom ? Basis::kHeadroom : Basis::kTime,
      .chip_us = ChipOnTarget(chip_us, measured, plan, new_plan, source, target),
      .work_bytes = measured.work_area_bytes ? static_cast<double>(*measured.work_area_bytes)
                                             : plan.work_bytes,
      .fills_gpu = FillsGpu(measured, plan, target)};
  forecast.work_bytes = std::max(forecast.work_bytes, more_passes > 1 ? new_plan.work_bytes : 0);
  PlaceData(measured, moved_bytes * more_passes, dram_bytes * more_passes, source, target,
            forecast);
  const double bandwidth_ratio = target.peaks.dram_gbs / source_gbs;
  const bool streams_on_both = dram_bytes > 0 && forecast.dram_bytes > 0;
  const double target_dram_us = streams_on_both ? dram_us * more_passes / bandwidth_ratio
                                                : forecast.dram_bytes / target.peaks.dram_gbs / 1e3;
  const double value_us =
      time_us * Norm(forecast.chip_us, target_dram_us, overlap) / Norm(chip_us, dram_us, overlap);

  double half_width = width::kRepeat + ArchitectureWidth(source.gpu, target.gpu) +
                      width::kPerChipRatio * std::abs(std::log(forecast.chip_us / chip_us));
  if (forecast.dram_bytes > 0) {
    half_width +=
        std::abs(std::log(bandwidth_ratio)) *
        (has_headroom ? width::kPerBandwidthRatio : width::kPerBandwidthRatioWithoutHeadroom);
    if (!has_headroom && (traffic.is_lower_bound() || traffic.in_cache))
      half_width += width::kUnknownBytes;
  }
  if (time_us < kShortCallUs) half_width += width::kShortCall;
  if (forecast.partly_cached) half_width += width::kPartlyCached;
  forecast.time_us = Around(value_us, half_width);
  // The chip may need far less than a weak bound says, and DRAM then sets the time alone.
  if (has_headroom && measured.headroom->is_weak() && streams_on_both) {
    const Interval by_dram = Around(time_us * more_passes / bandwidth_ratio, width::kRepeat);
    forecast.time_us.low = std::min(forecast.time_us.low, by_dram.low);
    if (bandwidth_ratio < 1) forecast.time_us.high = std::max(forecast.time_us.high, by_dram.high);
  }
  KeepAbovePinRate(measured.problem, target, forecast);
  return forecast;
}

KernelForecast ForecastKernels(const Problem& problem, const MachineModel& target) {
  const PlanModel plan = ModelPlan(problem, target.gpu);
  const double share_of_l2 = ShareOfL2(problem, plan.work_bytes, target.gpu);
  const double shortest_us = plan.kernels * kShortestKernelCycles / target.clock_ghz() / 1e3;
  const double work_us = Norm(plan.chip_cycles / target.CyclesPerMicrosecond(plan.blocks),
                              Fp64Microseconds(problem, plan, target), kChipOverlap);
  KernelForecast forecast{.chip_us = Norm(work_us, shortest_us, kChipOverlap),
                          .dram_bytes = share_of_l2 <= threshold::kFitsCache ? 0 : plan.moved_bytes,
                          .work_bytes = plan.work_bytes,
                          .fills_gpu = plan.blocks >= target.gpu.multiprocessors(),
                          .partly_cached = IsPartlyCached(share_of_l2)};
  pb::Gpu hopper;
  hopper.set_compute_major(9);
  forecast.time_us = Around(
      Norm(forecast.chip_us, forecast.dram_bytes / target.peaks.dram_gbs / 1e3, kTypicalOverlap),
      width::kBareProblem + ArchitectureWidth(hopper, target.gpu));
  // What a stride wastes is up to the kernel, and was seen to reach a factor of ten.
  if (std::max(problem.input.stride, problem.output.stride) > 1) forecast.time_us.high *= 5;
  KeepAbovePinRate(problem, target, forecast);
  return forecast;
}

Interval ForecastOtherKernel(double time_us, std::optional<double> counted_bytes,
                             const Observation* beside, const MachineModel& source,
                             const MachineModel& target) {
  const double least_us = std::min(time_us, kShortestKernelCycles / source.clock_ghz() / 1e3);
  const double work_us = time_us - least_us;
  const double by_chip = source.CyclesPerMicrosecond(1e9) / target.CyclesPerMicrosecond(1e9);
  const double by_dram = source.peaks.dram_gbs / target.peaks.dram_gbs;
  // Without bytes to go by, neither rate is the likelier limit.
  double factor = std::sqrt(by_chip * by_dram);
  if (const auto bytes = BytesOfOtherKernel(time_us, counted_bytes, beside, source, target);
      bytes && work_us > 0) {
    const double before_us = bytes->first / time_us * work_us / source.peaks.dram_gbs / 1e3;
    const double after_us = bytes->second / time_us * work_us / target.peaks.dram_gbs / 1e3;
    const double chip_us =
        std::max(kLeastChipShare * work_us, Remainder(work_us, before_us, kTypicalOverlap));
    factor = Norm(chip_us * by_chip, after_us, kTypicalOverlap) /
             Norm(chip_us, before_us, kTypicalOverlap);
  }
  // How far memory and the chip overlap is a guess, so it may follow either rate alone.
  const auto [low, high] = std::minmax({factor, by_chip, by_dram});
  const double fixed_us = least_us * source.clock_ghz() / target.clock_ghz();
  const double margin = std::exp(width::kRepeat + ArchitectureWidth(source.gpu, target.gpu) / 2);
  return {(fixed_us + work_us * low) / margin, fixed_us + work_us * factor,
          (fixed_us + work_us * high) * margin};
}

}  // namespace fftprof
