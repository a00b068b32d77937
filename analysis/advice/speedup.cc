#include "analysis/advice/speedup.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "analysis/model/thresholds.h"
#include "core/capture/variant.h"
#include "core/statistics/statistics.h"

namespace fftprof {

Interval SpeedupOf(const pb::Bout& bout) {
  std::vector<double> logarithms(bout.baseline_us_size());
  for (int round = 0; round < bout.baseline_us_size(); ++round)
    logarithms[round] = std::log(bout.baseline_us(round) / bout.candidate_us(round));
  const Interval mean = TrimmedMeanInterval(logarithms);
  const auto blur = [](const auto& times_us) {
    return 1 + threshold::kClockBlurUs / Median({times_us.begin(), times_us.end()});
  };
  const double unseen = blur(bout.baseline_us()) * blur(bout.candidate_us());
  return {std::exp(mean.low) / unseen, std::exp(mean.value),
          std::exp(std::min(mean.high, 100.0)) * unseen};
}

Interval SpeedupOf(const pb::Experiment& experiment, const Problem& baseline) {
  const double more_work = experiment.candidate().has_replica()
                               ? 1
                               : static_cast<double>(ProblemOf(experiment.candidate()).batch) /
                                     static_cast<double>(baseline.batch);
  Interval all{.low = std::numeric_limits<double>::infinity(), .value = more_work};
  for (const pb::Bout& bout : experiment.bouts()) {
    const Interval one = SpeedupOf(bout);
    all.low = std::min(all.low, one.low * more_work);
    all.value *= std::pow(one.value, 1.0 / experiment.bouts_size());
    all.high = std::max(all.high, one.high * more_work);
  }
  return all;
}

double GainOfFewerPoints(const pb::Experiment& experiment, const Problem& baseline) {
  if (experiment.candidate().has_replica()) return 1;
  return std::max(1.0, static_cast<double>(Points(baseline)) /
                           static_cast<double>(Points(ProblemOf(experiment.candidate()))));
}

bool NeedsSecondBout(const pb::Experiment& experiment, const Problem& baseline) {
  if (experiment.bouts_size() != 1) return false;
  const double least =
      SpeedupOf(experiment, baseline).low / GainOfFewerPoints(experiment, baseline);
  return least > threshold::kWorthwhileGain && least < threshold::kEvidentGain;
}

}  // namespace fftprof
