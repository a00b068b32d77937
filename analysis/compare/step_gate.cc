#include "analysis/compare/step_gate.h"

#include <algorithm>

#include "core/statistics/statistics.h"

namespace fftprof {
namespace {

// A launch is the same work in any program, so it gauges the speed of a run's host.
double LaunchMicroseconds(const ProgramLoop& loop) {
  std::vector<double> times_us;
  for (const StepCall& it : loop.sample.calls) {
    if (it.kind() <= pb::Action::KIND_KERNEL && it.call_us > 0 && !it.awaits)
      times_us.push_back(it.call_us / it.launches);
  }
  return Median(times_us);
}

// By how much the other's host may have been slower through no fault of the program. Where the
// calls are the same, a busy host is the likeliest cause of a slowdown, and gets more room.
double HostFactor(const LoopPair& pair) {
  const double before_us = LaunchMicroseconds(*pair.base);
  const double gauge = before_us > 0 ? LaunchMicroseconds(*pair.other) / before_us : 1;
  const bool same_calls = std::ranges::all_of(pair.operations, [](const OperationPair& it) {
    return !it.latest().kind || it.latest().count < 0.5 || it.IsSameWork();
  });
  return std::max((1 + threshold::kHostNoise.relative) * std::clamp(gauge, 1.0, 3.0),
                  same_calls ? 1 + threshold::kCpuNoise.relative : 1);
}

// The share of the other's step that would be left in a lucky run. A replay knows what a faster
// host would bring, but only of one thread, so the parts of the step get a say too.
double LuckyShare(const LoopPair& pair) {
  const ProgramLoop& loop = *pair.other;
  const double host = 1 / HostFactor(pair);
  const double link = 1 / (1 + threshold::kHostNoise.relative);
  const double gpu = 1 / (1 + threshold::kResidentNoise.relative);
  Fix lucky;
  for (const StepCall& it : loop.sample.calls)
    lucky.push_back({host, host, !it.is_host_copy() ? gpu : it.action->pageable() ? host : link});
  const double replayed_us = ReplayMicroseconds(loop.sample, Fix(lucky.size()));
  const double idle_share = 1 - loop.gpu_us() / loop.step_us();
  return std::min(replayed_us > 0 ? ReplayMicroseconds(loop.sample, lucky) / replayed_us : 1,
                  idle_share * host + (1 - idle_share) * gpu);
}

// More steps may be a longer run, or a solver that now needs more iterations.
bool RunsLonger(const LoopPair& pair, const GateRule& rule) {
  return std::min(pair.more_steps, pair.more_steps / pair.speedup()) > 1 + rule.threshold;
}

bool WasShared(const TraceResult& trace) {
  return std::ranges::any_of(trace.program->gpus(), &pb::TracedGpu::shared);
}

}  // namespace

GateOutcome ApplyGate(const GateRule& rule, TraceComparison& comparison) {
  const TraceResult& base = *comparison.base;
  std::vector<GateTrial> trials;
  std::vector<const LoopPair*> tried;
  int missing = 0;
  int added = 0;
  int failed = 0;
  for (TraceContender& contender : comparison.others) {
    const TraceResult& other = *contender.trace;
    failed += contender.fails ? 1 : 0;
    for (LoopPair& it : contender.loops) {
      if (!it.matters) continue;
      if (it.is_paired()) {
        const double base_us = it.base->step_us();
        const double allowed = rule.Allowed({1 / LuckyShare(it) - 1, 0}, base_us);
        trials.push_back({{base_us, it.base->paces},
                          {it.other_us(), it.other->paces},
                          it.is_unlike || (WasShared(other) && !WasShared(base)),
                          &it.gate.emplace(GateResult{.allowed = allowed})});
        it.runs_longer = RunsLonger(it, rule);
        tried.push_back(&it);
      } else if (it.other != nullptr) {
        it.gate = {GateStatus::kInconclusive};
        ++added;
      } else {
        ++missing;
      }
    }
  }
  GateOutcome outcome = JudgeTrials(rule, trials);
  // One run a side cannot show that such a slowdown is chance either.
  for (size_t i = 0; i < trials.size(); ++i) {
    const GateTrial& it = trials[i];
    if (it.result->status != GateStatus::kPass ||
        (it.other.time_us <= it.base.time_us * (1 + rule.threshold) && !it.doubtful &&
         !tried[i]->runs_longer))
      continue;
    it.result->status = GateStatus::kInconclusive;
    ++outcome.inconclusive;
  }
  outcome.inconclusive += added;
  outcome.missing = missing;
  outcome.new_failures = failed;
  return outcome;
}

}  // namespace fftprof
