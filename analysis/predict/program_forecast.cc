#include "analysis/predict/program_forecast.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "analysis/model/thresholds.h"

namespace fftprof {
namespace {

constexpr size_t kMostPredictedLoops = 32;
constexpr size_t kMostPredictedRows = 120;
// A replay is of one thread, and stands for a step if it has this share of the GPU's work.
constexpr double kLeastReplayedShare = 0.8;
// A copy that reaches this share of the pinned rate is held back by the link, and not by the host.
constexpr double kLinkBoundShare = 0.6;

using End = double Interval::*;

Bottleneck KindOf(std::optional<pb::Action::Kind> kind, bool is_fft_kernel) {
  if (kind == pb::Action::KIND_TRANSFORM || is_fft_kernel) return Bottleneck::kFft;
  return kind >= pb::Action::KIND_COPY_TO_DEVICE && kind <= pb::Action::KIND_FILL
             ? Bottleneck::kCopies
             : Bottleneck::kOtherKernels;
}

std::optional<double> PinnedGbs(const MachineModel& machine) {
  if (!machine.roofs || !machine.roofs->has_pinned()) return machine.link_gbs;
  return std::max(machine.roofs->pinned().to_device_gbs(), machine.roofs->pinned().to_host_gbs());
}

// One run of an operation.
struct Piece {
  std::optional<pb::Action::Kind> kind;
  const Observation* transform = nullptr;
  double time_us = 0;
  double bytes = 0;
  bool is_fft_kernel = false;  // Its arrays are its own, and not those of a known transform.
  std::optional<double> counted_bytes;
};

class LoopForecaster {
 public:
  LoopForecaster(const ProgramLoop& loop, const MachineModel& source, const MachineModel& target,
                 double host_speed)
      : loop_(loop), source_(source), target_(target), host_speed_(host_speed) {
    double longest_us = 0;
    for (const StepOperation& it : loop.operations) {
      if (!it.transforms.empty() && it.gpu_us > longest_us)
        std::tie(beside_, longest_us) = std::pair(it.transforms[0], it.gpu_us);
    }
  }

  PredictedLoop Forecast() {
    PredictedLoop predicted{&loop_};
    for (const StepOperation& it : loop_.Condensed(kMostPredictedRows)) {
      if (it.gpu_us > 0) predicted.operations.push_back({it, it.gpu_us * FactorOf(it).value});
    }
    double replayed_us = 0;
    for (const StepCall& it : loop_.sample.calls) replayed_us += it.gpu_us / loop_.sample.steps;
    replays_ = loop_.threads == 1 && replayed_us > kLeastReplayedShare * loop_.gpu_us();
    predicted.step_us = {StepMicroseconds(&Interval::low, 1 / kHostFactor),
                         StepMicroseconds(&Interval::value, 1),
                         StepMicroseconds(&Interval::high, kHostFactor)};
    predicted.measured_shares = SharesOf(loop_.step_us(), false);
    predicted.shares = SharesOf(predicted.step_us.value, true);
    return predicted;
  }

 private:
  static Interval Over(Interval time_us, double measured_us) {
    return {time_us.low / measured_us, time_us.value / measured_us, time_us.high / measured_us};
  }

  Interval CopyFactor(const Piece& copy) const {
    const double gbs = copy.bytes / copy.time_us / 1e3;
    const std::optional<double> before = PinnedGbs(source_);
    const std::optional<double> after = PinnedGbs(target_);
    const double least = after ? gbs / *after : 0;
    if (!before || gbs < kLinkBoundShare * *before) {
      const double factor = 1 / host_speed_;
      return {std::max(least, factor / kHostFactor), std::max(least, factor),
              std::max(least, factor) * kHostFactor};
    }
    // A catalogue has the most that a link can carry, which this host may not reach either.
    const double by_link = after ? *before / *after : 1;
    const double factor = target_.roofs || by_link > 1 || by_link < 1 / kHostFactor ? by_link : 1;
    return {std::min(factor, by_link) / 1.05, factor,
            factor * (1 + threshold::kHostNoise.relative)};
  }

  Interval FactorOf(const Piece& piece) {
    if (piece.time_us <= 0) return {1, 1, 1};
    if (piece.kind && IsHostCopy(*piece.kind)) return CopyFactor(piece);
    const Observation* it = piece.kind == pb::Action::KIND_TRANSFORM ? piece.transform : nullptr;
    if (it == nullptr || !it->has_traffic() || it->resident.kernel_us <= 0)
      return Over(ForecastOtherKernel(piece.time_us, piece.counted_bytes,
                                      piece.is_fft_kernel ? nullptr : beside_, source_, target_),
                  piece.time_us);
    const auto [known, is_new] = transforms_.try_emplace(it);
    if (is_new)
      known->second = Over(ForecastKernels(*it, source_, target_).time_us, it->resident.kernel_us);
    return known->second;
  }

  Interval FactorOf(const StepOperation& it) {
    const double runs = it.count > 0 ? it.count : 1;
    return FactorOf(Piece{it.kind, it.transforms.empty() ? nullptr : it.transforms[0],
                          it.gpu_us / runs, it.bytes.value_or(0) / runs, it.is_fft_kernel,
                          it.dram ? std::optional(it.dram->bytes / runs) : std::nullopt});
  }

  Interval FactorOf(const StepCall& it) {
    if (it.on_cpu())
      return {1 / host_speed_ / kHostFactor, 1 / host_speed_, kHostFactor / host_speed_};
    return FactorOf(Piece{it.kind(), it.transform, it.gpu_us / it.launches,
                          static_cast<double>(it.bytes) / it.launches, it.is_fft_kernel,
                          it.dram_bytes});
  }

  // `host` is a further factor for the host's time.
  double StepMicroseconds(End end, double host) {
    host /= host_speed_;
    const double step_us = loop_.step_us();
    const StepSample& sample = loop_.sample;
    const double before_us = replays_ ? ReplayMicroseconds(sample, Fix(sample.calls.size())) : 0;
    double kernels_us = 0;
    double copies_us = 0;
    for (const StepOperation& it : loop_.operations)
      (KindOf(it.kind, it.is_fft_kernel) == Bottleneck::kCopies ? copies_us : kernels_us) +=
          it.gpu_us * (FactorOf(it).*end);
    if (before_us <= 0) return kernels_us + copies_us + (step_us - loop_.gpu_us()) * host;
    Fix fix;
    for (const StepCall& it : sample.calls) fix.push_back({host, host, FactorOf(it).*end});
    // What the sampled steps do not explain is taken to be the host's.
    const double explained_us = std::min(step_us, before_us / sample.steps);
    const double after_us = ReplayMicroseconds(sample, fix);
    // Where the replay is longer than the step was, its excess is the host's too, and does not
    // grow.
    return std::max(
        {kernels_us,
         step_us + (after_us - before_us) / sample.steps + (step_us - explained_us) * (host - 1),
         explained_us * after_us / before_us + (step_us - explained_us) * host});
  }

  // Work that overlaps counts in full, since any of it may come to be the limit.
  StepShares SharesOf(double step_us, bool on_target) {
    StepShares times_us{};
    const auto add = [&](const auto& it, Bottleneck kind, double time_us) {
      times_us.at(static_cast<size_t>(kind)) += time_us * (on_target ? FactorOf(it).value : 1);
    };
    if (replays_) {
      for (const StepCall& it : loop_.sample.calls)
        add(it, KindOf(it.kind(), it.is_fft_kernel),
            it.on_cpu() ? 0 : it.gpu_us / loop_.sample.steps);
    } else {
      for (const StepOperation& it : loop_.operations)
        add(it, KindOf(it.kind, it.is_fft_kernel), it.gpu_us);
    }
    const double busy_us = times_us[0] + times_us[1] + times_us[2];
    times_us[3] = std::max(0.0, step_us - busy_us);
    for (double& it : times_us) it /= std::max(step_us, busy_us);
    return times_us;
  }

  const ProgramLoop& loop_;
  const MachineModel& source_;
  const MachineModel& target_;
  double host_speed_;
  const Observation* beside_ = nullptr;
  bool replays_ = false;
  std::map<const Observation*, Interval> transforms_;
};

// The arrays of the first sampled step's transforms, and the largest of their work areas.
double BytesOfAStep(const ProgramLoop& loop) {
  std::set<std::pair<double, double>> arrays;
  double work_bytes = 0;
  for (const StepCall& it : loop.sample.calls) {
    if (it.step > 0) break;
    if (it.kind() != pb::Action::KIND_TRANSFORM || it.on_cpu() || !it.transform->has_problem())
      continue;
    work_bytes =
        std::max(work_bytes, static_cast<double>(it.transform->work_area_bytes.value_or(0)));
    for (const auto& [side, address] :
         {std::pair(Side::kInput, it.input), {Side::kOutput, it.output}}) {
      const auto start = static_cast<double>(address);
      if (address != 0)
        arrays.emplace(start, start + static_cast<double>(SpanBytes(it.transform->problem, side)));
    }
  }
  double bytes = work_bytes;
  double reached = 0;
  for (const auto& [start, end] : arrays) {
    bytes += std::max(0.0, end - std::max(start, reached));
    reached = std::max(reached, end);
  }
  return bytes;
}

MemoryNeed MemoryNeedOf(const TraceResult& trace, const MachineModel& source,
                        const MachineModel& target) {
  MemoryNeed need;
  for (const ProgramLoop& loop : trace.loops)
    need.least_bytes = std::max(need.least_bytes, BytesOfAStep(loop));
  for (const TransformResult& it : trace.transforms) {
    if (it.on_gpu() && it.has_problem() && it.calls > 0)
      need.least_bytes =
          std::max(need.least_bytes, static_cast<double>(DataBytes(it.problem)) +
                                         static_cast<double>(it.work_area_bytes.value_or(0)));
  }
  const int64_t has_bytes = target.gpu.memory_bytes();
  if (source.gpu.memory_bytes() > 0 && has_bytes >= source.gpu.memory_bytes()) {
    need.fit = Fit::kYes;
  } else if (has_bytes > 0 && need.least_bytes > static_cast<double>(has_bytes)) {
    need.fit = Fit::kNo;
  }
  return need;
}

}  // namespace

const char* Name(Bottleneck bottleneck) {
  return std::array{"fft", "other_kernels", "copies", "host"}.at(static_cast<size_t>(bottleneck));
}

const char* Name(Fit fit) {
  return std::array{"yes", "perhaps", "no"}.at(static_cast<size_t>(fit));
}

Bottleneck Largest(const StepShares& shares) {
  return static_cast<Bottleneck>(std::ranges::max_element(shares) - shares.begin());
}

const PredictedLoop* ProgramForecast::main_loop() const {
  const auto found = std::ranges::find(loops, trace->main_loop(), &PredictedLoop::measured);
  return found != loops.end() ? &*found : loops.empty() ? nullptr : loops.data();
}

ProgramForecast ForecastProgram(const TraceResult& trace, const MachineModel& source,
                                const MachineModel& target, double host_speed) {
  ProgramForecast forecast{
      .trace = &trace, .host_speed = host_speed, .memory = MemoryNeedOf(trace, source, target)};
  std::vector<const ProgramLoop*> loops = Pointers(trace.loops);
  loops.resize(std::min(loops.size(), kMostPredictedLoops));
  if (loops.empty() && trace.outside && trace.outside->step_us() > 0) loops = {&*trace.outside};
  for (const ProgramLoop* loop : loops)
    forecast.loops.push_back(LoopForecaster(*loop, source, target, host_speed).Forecast());
  return forecast;
}

}  // namespace fftprof
