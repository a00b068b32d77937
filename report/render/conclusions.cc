#include "report/render/conclusions.h"

#include <algorithm>
#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "core/text.h"

namespace fftprof {
namespace {

// More would bury the conclusions; the tables hold every family.
constexpr size_t kFamiliesInWords = 2;
constexpr size_t kMostListed = 3;

// The pinned round trip and the first call get sentences only when they say something new.
bool IsHeadline(const ProblemResult& result, const ScenarioResult& scenario) {
  if (scenario.scenario == pb::SCENARIO_FIRST_CALL) return result.scenarios.size() == 1;
  const ScenarioResult* pageable = result.Find(pb::SCENARIO_ROUND_TRIP);
  return scenario.scenario != pb::SCENARIO_ROUND_TRIP_PINNED || pageable == nullptr ||
         pageable->verdict.bound != scenario.verdict.bound;
}

void AddTally(const DeviceResults& device, pb::Scenario scenario, std::vector<Fact>& facts) {
  std::map<Bound, int> counts;
  int total = 0;
  int close = 0;
  for (const ProblemResult* result : device.results) {
    const Verdict* verdict = result->VerdictOf(scenario);
    if (verdict == nullptr) continue;
    ++counts[verdict->bound];
    ++total;
    close += verdict->close && verdict->bound != Bound::kUnknown ? 1 : 0;
  }
  if (total == 0) return;
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [bound, count] : counts) {
    parts.push_back(absl::StrCat(
        count, " ", bound == Bound::kUnknown ? "with no established bound" : Adjective(bound)));
  }
  facts.push_back(
      {ScenarioTitle(*device.results.front(), scenario),
       absl::StrCat(
           "Of ", FormatCount(total, "problem"), ": ", absl::StrJoin(parts, ", "),
           close == 0 ? "." : absl::StrCat(" (", FormatCount(close, "close call"), ")."))});
}

std::string DescribeRegimes(const Series& series) {
  const Regimes regimes = FindRegimes(series);
  std::vector<std::string> clauses;
  if (regimes.beyond_latency != nullptr) {
    clauses.push_back(absl::StrCat(
        "latency gives way to ", Label(regimes.beyond_latency->resident_verdict.bound), " between ",
        series.Position(*regimes.last_latency), " and ", series.Position(*regimes.beyond_latency)));
  } else if (regimes.last_latency != nullptr) {
    clauses.push_back(
        absl::StrCat("latency is the bound up to ", series.Position(*regimes.last_latency)));
  }
  if (regimes.leaves_cache != nullptr) {
    clauses.push_back(absl::StrCat(
        "the data leaves ", regimes.leaves_cache->on_gpu() ? "L2" : "the cache", " at ",
        series.Position(*regimes.leaves_cache),
        regimes.leaves_cache->traffic.source == ByteSource::kModel ? " (modelled)" : ""));
  }
  std::vector<std::string> passes;
  for (const ProblemResult* result : regimes.added_passes) {
    passes.push_back(
        absl::StrCat(series.Position(*result), " (", result->kernels->size(), " kernels)"));
  }
  if (!passes.empty()) clauses.push_back("cuFFT adds a pass at " + absl::StrJoin(passes, " and "));
  return absl::StrJoin(clauses, "; ");
}

std::string DescribeRaces(const Series& series) {
  std::vector<std::string> clauses;
  for (const pb::Scenario scenario : kRacedScenarios) {
    const BreakEven break_even = FindBreakEven(series, scenario);
    if (break_even.raced.empty()) continue;
    const std::optional<int64_t> calls = CallsToRepay(break_even, scenario);
    clauses.push_back(absl::StrCat(
        Whereabouts(scenario), " ", DescribeBreakEven(series, break_even),
        calls ? absl::StrCat(" (set-up repaid in ", FormatCount(*calls, "call"), ")") : ""));
  }
  return absl::StrJoin(clauses, "; ");
}

std::string DescribeBatching(const Series& series) {
  Results looped;
  std::copy_if(series.points.begin(), series.points.end(), std::back_inserter(looped),
               [](const ProblemResult* result) { return result->BatchingGain().has_value(); });
  if (looped.empty()) return "";
  const auto [least, most] =
      std::minmax_element(looped.begin(), looped.end(),
                          [](auto* a, auto* b) { return a->BatchingGain() < b->BatchingGain(); });
  return absl::StrCat("one batch beats a loop most at ", series.Position(**most), " (",
                      FormatRatio(*(*most)->BatchingGain()), ") and least at ",
                      series.Position(**least), " (", FormatRatio(*(*least)->BatchingGain()), ")");
}

void AddSeriesFacts(const DeviceResults& device, const char* label,
                    std::string (*describe)(const Series&), std::vector<Fact>& facts) {
  for (size_t i = 0; i < std::min(kFamiliesInWords, device.families.size()); ++i) {
    for (const Series* series : device.families[i].KeySeries()) {
      const std::string text = describe(*series);
      if (!text.empty())
        facts.push_back(
            {label, absl::StrCat(device.families[i].name, ", ", series->label, ": ", text, ".")});
    }
  }
}

// Findings that single a problem out. The others follow from its bound.
void AddNotableFindings(const DeviceResults& device, std::vector<Fact>& facts) {
  for (const char* code : {"awkward_size", "strided_layout", "slow_precision"}) {
    std::vector<std::pair<double, const ProblemResult*>> hits;
    for (const ProblemResult* result : device.results) {
      for (const Finding& finding : result->findings) {
        if (finding.code == code)
          hits.emplace_back(finding.time_us.value_or(0) / result->resident.wall_us, result);
      }
    }
    if (hits.empty()) continue;
    std::stable_sort(hits.begin(), hits.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    std::vector<std::string> names;
    for (size_t i = 0; i < std::min(kMostListed, hits.size()); ++i)
      names.push_back(hits[i].second->name());
    facts.push_back({code, absl::StrCat(FormatCount(std::ssize(hits), "problem"),
                                        hits.size() > kMostListed ? ", among them " : ": ",
                                        absl::StrJoin(names, ", "), ".")});
  }
}

}  // namespace

std::vector<Fact> VerdictsOf(const ProblemResult& result) {
  std::vector<Fact> facts;
  for (const ScenarioResult& scenario : result.scenarios) {
    if (!IsHeadline(result, scenario)) continue;
    const Verdict& verdict = scenario.verdict;
    facts.push_back(
        {absl::StrCat(ScenarioTitle(result, scenario.scenario), ": ", Adjective(verdict.bound),
                      verdict.close && verdict.bound != Bound::kUnknown ? " (a close call)" : ""),
         verdict.evidence, verdict.bound});
  }
  return facts;
}

std::vector<Fact> FindingsOf(const ProblemResult& result) {
  std::vector<Fact> facts;
  for (const Finding& finding : result.findings) {
    const std::string stake = DescribeStake(finding);
    facts.push_back({absl::StrCat(finding.code, stake.empty() ? "" : ", ", stake),
                     absl::StrCat(finding.evidence, " ", finding.remedy)});
  }
  return facts;
}

std::vector<Fact> ConclusionsOf(const DeviceResults& device) {
  std::vector<Fact> facts;
  AddTally(device, pb::SCENARIO_RESIDENT, facts);
  AddTally(device, pb::SCENARIO_ROUND_TRIP, facts);
  AddSeriesFacts(device, "Regimes", DescribeRegimes, facts);
  AddSeriesFacts(device, "The GPU beats FFTW", DescribeRaces, facts);
  AddSeriesFacts(device, "Batching", DescribeBatching, facts);
  AddNotableFindings(device, facts);
  return facts;
}

std::string DescribeBreakEven(const Series& series, const BreakEven& break_even) {
  if (break_even.raced.empty()) return "";
  if (break_even.stretches.empty()) return "too close to call";
  const ProblemResult* from = break_even.gpu_from();
  if (break_even.lead_changes() > 1) {
    return absl::StrCat(from != nullptr ? "from " + series.Position(*from) : "not at the top end",
                        ", but the lead changes ", break_even.lead_changes(), " times");
  }
  if (from != nullptr)
    return from == break_even.raced.front() ? "always" : "from " + series.Position(*from);
  if (break_even.lead_changes() == 1)
    return "up to " + series.Position(*break_even.stretches.front().last);
  return break_even.stretches.back().last == break_even.raced.back() ? "never" : "never clearly";
}

std::optional<int64_t> CallsToRepay(const BreakEven& break_even, pb::Scenario scenario) {
  const ProblemResult* from = break_even.gpu_from();
  return from == nullptr ? std::nullopt : from->FindRace(scenario)->calls_to_repay;
}

}  // namespace fftprof
