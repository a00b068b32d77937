#include "profiler/cpu/cpu_timing.h"

#include <algorithm>
#include <limits>

#include "core/base/status.h"
#include "core/base/stopwatch.h"
#include "core/statistics/statistics.h"
#include "profiler/cpu/convolution.h"

namespace fftprof {
namespace {

// Elements a thread, below which threading cannot repay waking the thread, and above which that
// cost no longer matters.
constexpr int64_t kFewestElements = 512;
constexpr int64_t kPlentyOfElements = int64_t{1} << 19;

}  // namespace

double ClockCostUs() {
  static const double cost_us = [] {
    std::vector<double> samples(31);
    for (double& sample : samples) sample = Stopwatch().Microseconds();
    return Median(samples);
  }();
  return cost_us;
}

int RepeatsOfCall(double call_us) { return std::max(1, static_cast<int>(20 / call_us)); }

absl::StatusOr<std::vector<double>> TimePlan(const Problem& problem, const CpuPlan& plan,
                                             HostData& data, const SamplingRule& rule) {
  const bool destroys = DestroysInput(problem);
  int repeats = 1;
  return Sample(rule, [&]() -> absl::StatusOr<double> {
    if (destroys) data.RestoreInput();
    const double microseconds = TimeRepeated(repeats, [&] { plan.Execute(); });
    if (!destroys) repeats = RepeatsOfCall(microseconds);
    return microseconds;
  });
}

absl::StatusOr<int> FastestThreadCount(const Problem& problem, HostData& data, int most) {
  const int64_t elements = Points(problem) * problem.batch;
  const auto first = static_cast<int>(std::clamp<int64_t>(elements / kFewestElements, 1, most));
  if (first == 1 || elements / first >= kPlentyOfElements) return first;

  constexpr SamplingRule kTrial{.warm_up_s = 0.001, .least_s = 0.002, .budget_s = 0.01};
  int best = first;
  double best_us = std::numeric_limits<double>::infinity();
  for (int threads = first; threads >= 1; threads /= 2) {
    ASSIGN_OR_RETURN(const CpuPlan plan,
                     MakeCpuPlan(problem, data.input(), data.output(), {.threads = threads}));
    ASSIGN_OR_RETURN(const std::vector<double> samples, TimePlan(problem, plan, data, kTrial));
    const double microseconds = Median(samples);
    // Only a long call is left early: a short one may still be fastest with no threads at all.
    if (microseconds > 1.3 * best_us && microseconds > 1000) break;
    if (microseconds < best_us) {
      best = threads;
      best_us = microseconds;
    }
  }
  return best;
}

}  // namespace fftprof
