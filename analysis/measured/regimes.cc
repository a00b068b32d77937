#include "analysis/measured/regimes.h"

#include <algorithm>
#include <utility>

namespace fftprof {
namespace {

Results AddedPasses(const Series& series) {
  const Results traced =
      Filter(series.points, [](const ProblemResult& result) { return result.kernels.has_value(); });
  const Results powers = PowersOfTwo(traced);
  const Results& points = powers.size() > 1 ? powers : traced;
  Results added;
  size_t most = points.empty() ? 0 : points.front()->stages();
  for (const ProblemResult* result : points) {
    if (result->stages() > most) added.push_back(result);
    most = std::max(most, result->stages());
  }
  return added;
}

}  // namespace

Regimes FindRegimes(const Series& series) {
  Regimes regimes{.added_passes = AddedPasses(series)};
  for (const ProblemResult* result : series.points) {
    const Bound bound = result->resident_verdict.bound;
    // An awkward size may be compute-bound amid latency-bound ones, and does not end their stretch.
    if (bound == Bound::kLatency) {
      regimes.last_latency = result;
      regimes.beyond_latency = nullptr;
    } else if (bound != Bound::kUnknown && regimes.last_latency != nullptr &&
               regimes.beyond_latency == nullptr) {
      regimes.beyond_latency = result;
    }
  }
  const auto last_cached =
      std::find_if(series.points.rbegin(), series.points.rend(),
                   [](const ProblemResult* result) { return result->traffic.in_cache; });
  if (last_cached != series.points.rend() && last_cached != series.points.rbegin()) {
    regimes.leaves_cache = *last_cached.base();
  }
  return regimes;
}

BreakEven FindBreakEven(const Series& series, pb::Scenario scenario) {
  BreakEven break_even{scenario};
  std::vector<Stretch>& stretches = break_even.stretches;
  for (const ProblemResult* result : series.points) {
    const Race* race = result->FindRace(scenario);
    if (race == nullptr) continue;
    break_even.raced.push_back(result);
    if (race->awaits_measured_plan) break_even.unproven.push_back(result);
    if (race->winner == Winner::kUndecided) continue;
    if (stretches.empty() || stretches.back().winner != race->winner)
      stretches.push_back({race->winner, result, result});
    stretches.back().last = result;
  }
  const Results& raced = break_even.raced;
  const auto is_decided = [&](const ProblemResult* result) {
    return result->FindRace(scenario)->winner != Winner::kUndecided;
  };
  const auto is_tie = [&](const ProblemResult* result) {
    return !is_decided(result) && !result->FindRace(scenario)->awaits_measured_plan;
  };
  auto from = raced.begin();
  if (!stretches.empty() && stretches.back().winner == Winner::kGpu) {
    from = std::find(raced.begin(), raced.end(), stretches.back().first);
    const auto run = std::adjacent_find(
        from, raced.end(), [&](auto* a, auto* b) { return is_decided(a) && is_decided(b); });
    if (run != raced.end()) from = run;
    break_even.gpu_from = *from;
    break_even.calls_to_repay = (*from)->FindRace(scenario)->calls_to_repay;
  }
  break_even.late_ties = static_cast<int>(std::count_if(from, raced.end(), is_tie));
  return break_even;
}

std::vector<BreakEven> FindBreakEvens(const Series& series) {
  std::vector<BreakEven> all;
  for (const pb::Scenario scenario : kRacedScenarios) {
    if (BreakEven one = FindBreakEven(series, scenario); !one.raced.empty())
      all.push_back(std::move(one));
  }
  return all;
}

}  // namespace fftprof
