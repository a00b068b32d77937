#include "analysis/conclusions/measured.h"

#include <algorithm>
#include <set>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "analysis/findings/rule.h"
#include "analysis/measured/headroom.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// More would bury the conclusions; the tables hold every family.
constexpr size_t kFamiliesInWords = 2;
constexpr size_t kMostListed = 3;

std::string Capitalized(std::string text) {
  if (!absl::StartsWith(text, "cuFFT")) text[0] = absl::ascii_toupper(text[0]);
  return text;
}

// The pinned round trip and the first call get sentences only when they say something new.
bool IsHeadline(const ProblemResult& result, const ScenarioResult& scenario) {
  if (scenario.scenario == pb::SCENARIO_FIRST_CALL) return result.scenarios.size() == 1;
  const ScenarioResult* pageable = result.Find(pb::SCENARIO_ROUND_TRIP);
  return scenario.scenario != pb::SCENARIO_ROUND_TRIP_PINNED || pageable == nullptr ||
         pageable->verdict.bound != scenario.verdict.bound;
}

void AddTally(const DeviceResults& device, pb::Scenario scenario, std::vector<Fact>& facts) {
  std::map<Bound, int> counts;
  int close = 0;
  for (const ProblemResult* result : device.results) {
    const Verdict* verdict = result->VerdictOf(scenario);
    if (verdict == nullptr) continue;
    ++counts[verdict->bound];
    close += verdict->is_close_call() ? 1 : 0;
  }
  if (counts.empty()) return;
  facts.push_back(
      {ScenarioTitle(*device.results.front(), scenario),
       absl::StrCat(DescribeTally(counts),
                    close == 0 ? "" : absl::StrCat(" Close calls among them: ", close, "."))});
}

std::string DescribeRegimes(const Series& series) {
  const Regimes regimes = FindRegimes(series);
  std::vector<std::string> clauses;
  if (regimes.beyond_latency != nullptr) {
    clauses.push_back(absl::StrCat(
        "latency gives way to ", Label(regimes.beyond_latency->resident_verdict.bound), " between ",
        series.Place(*regimes.last_latency), " and ", series.Position(*regimes.beyond_latency)));
  } else if (regimes.last_latency != nullptr) {
    clauses.push_back(
        absl::StrCat("latency is the bound up to ", series.Place(*regimes.last_latency)));
  }
  if (regimes.leaves_cache != nullptr) {
    clauses.push_back(absl::StrCat(
        "the data leaves ", regimes.leaves_cache->on_gpu() ? "L2" : "the cache", " ",
        series.Onset(*regimes.leaves_cache),
        regimes.leaves_cache->traffic.source == ByteSource::kModel ? " (modelled)" : ""));
  }
  std::vector<std::string> passes;
  for (const ProblemResult* result : regimes.added_passes) {
    passes.push_back(absl::StrCat(series.Onset(*result), " (", result->stages(), " kernels)"));
  }
  if (!passes.empty()) clauses.push_back("cuFFT adds a pass " + absl::StrJoin(passes, ", and "));
  return absl::StrJoin(clauses, "; ");
}

std::string LeadFrom(const Series& series, const ProblemResult& first) {
  return "from " + (series.GapBefore(first) == nullptr ? series.Place(first) : series.Onset(first));
}

// The last few stretches in which the GPU leads.
std::string DescribeWins(const Series& series, const BreakEven& break_even) {
  std::vector<std::string> wins;
  for (const Stretch& stretch : break_even.stretches) {
    if (stretch.winner != Winner::kGpu) continue;
    if (&stretch == &break_even.stretches.back()) {
      wins.push_back(LeadFrom(series, *break_even.gpu_from));
    } else {
      wins.push_back(absl::StrCat(
          "at ", series.Place(*stretch.first),
          stretch.last == stretch.first ? "" : " to " + series.Position(*stretch.last)));
    }
  }
  const bool cut = wins.size() > kMostListed;
  if (cut) wins.erase(wins.begin(), wins.end() - kMostListed);
  return absl::StrCat(cut ? "last " : "", absl::StrJoin(wins, ", "));
}

std::string DescribeProvenLead(const Series& series, const BreakEven& break_even) {
  if (break_even.lead_changes() > 1) return DescribeWins(series, break_even);
  if (const ProblemResult* from = break_even.gpu_from) {
    return absl::StrCat(
        from == break_even.raced.front() ? "always" : LeadFrom(series, *from),
        break_even.late_ties > 0 ? ", except for " + FormatCount(break_even.late_ties, "tie") : "");
  }
  if (break_even.lead_changes() == 1)
    return "up to " + series.Place(*break_even.stretches.front().last);
  if (!break_even.unproven.empty()) return "never clearly";
  if (break_even.stretches.empty()) return "too close to call";
  return break_even.late_ties == 0 ? "never" : "never clearly";
}

std::string DescribeRaces(const Series& series) {
  std::vector<std::string> clauses;
  for (const BreakEven& break_even : FindBreakEvens(series)) {
    clauses.push_back(
        absl::StrCat(Capitalized(Whereabouts(break_even.scenario)), ": ",
                     DescribeBreakEven(series, break_even, RepaidIn(break_even.calls_to_repay))));
  }
  return absl::StrJoin(clauses, ". ");
}

std::string DescribeBatching(const Series& series) {
  const Results& looped = series.points;
  const auto [least, most] =
      std::minmax_element(looped.begin(), looped.end(),
                          [](auto* a, auto* b) { return a->BatchingGain() < b->BatchingGain(); });
  return absl::StrCat("one batch beats a loop most at ", series.Place(**most), " (",
                      FormatRatio(*(*most)->BatchingGain()), ") and least at ",
                      series.Place(**least), " (", FormatRatio(*(*least)->BatchingGain()), ")");
}

void AddSeriesFacts(const std::vector<Family>& families, const char* label,
                    std::string (*describe)(const Series&), std::vector<Fact>& facts) {
  for (size_t i = 0; i < std::min(kFamiliesInWords, families.size()); ++i) {
    for (const Series* series : families[i].KeySeries()) {
      const std::string text = describe(*series);
      if (text.empty()) continue;
      facts.push_back({absl::StrCat(label, ", ", NameOf(families, families[i], *series)),
                       Capitalized(text) + "."});
    }
  }
}

// What makes FFTW's times less than its best, or less than measured.
void AddFftwCaveats(const DeviceResults& device, std::vector<Fact>& facts) {
  int total = 0;
  int estimated = 0;
  int extrapolated = 0;
  for (const ProblemResult* result : device.results) {
    const pb::Measurement* fftw = result->cpu ? result->cpu->baseline : result->measurement;
    if (!fftw->has_fftw_plan()) continue;
    ++total;
    estimated += IsEstimated(fftw->fftw_plan()) ? 1 : 0;
    extrapolated += result->cpu && result->cpu->extrapolated_from ? 1 : 0;
  }
  if (estimated > 0) {
    facts.push_back(
        {"FFTW's plans", absl::StrCat(estimated, " of ", total,
                                      " were only estimated, and may be well below FFTW's best. "
                                      "Raise --cpu-plan-seconds to have them measured.")});
  }
  if (extrapolated > 0) {
    facts.push_back(
        {"The CPU's times", absl::StrCat(extrapolated, " of ", total,
                                         " were extrapolated from a smaller batch. Raise "
                                         "--cpu-budget to have them run whole.")});
  }
}

void AddHeadrooms(const DeviceResults& device, std::vector<Fact>& facts) {
  const Results bound = Filter(device.results, [](const ProblemResult& result) {
    return result.headroom && result.resident_verdict.bound == Bound::kMemoryBandwidth;
  });
  const Results withheld = Filter(device.results, [](const ProblemResult& result) {
    return result.headroom_withheld.has_value();
  });
  std::vector<std::string> sentences;
  if (bound.size() > 1) {
    const auto [least, most] = std::minmax_element(
        bound.begin(), bound.end(),
        [](auto* a, auto* b) { return a->headroom->speedup < b->headroom->speedup; });
    const auto figure = [](const ProblemResult* result) {
      return absl::StrCat(FormatHeadroom(result->headroom->speedup), " (", result->name(), ")");
    };
    sentences.push_back(
        absl::StrCat("With DRAM out of the way, the bandwidth-bound problems would run at least ",
                     figure(*least), " to ", figure(*most), " faster."));
  }
  if (!withheld.empty()) {
    sentences.push_back(absl::StrCat(
        "It could not be measured for ", FormatCount(std::ssize(withheld), "problem"), "; for ",
        withheld[0]->name(), " since ", *withheld[0]->headroom_withheld, "."));
  }
  if (!sentences.empty()) facts.push_back({"Headroom", absl::StrJoin(sentences, " ")});
}

void AddRepeats(const DeviceResults& device, std::vector<Fact>& facts) {
  std::set<std::string> names;
  for (const ProblemResult* result : device.results) names.insert(result->name());
  if (const int64_t repeats = std::ssize(device.results) - std::ssize(names); repeats > 0) {
    facts.push_back({"Repeats", absl::StrCat("The counts include ",
                                             FormatCount(repeats, "repeated measurement"),
                                             ". Regimes and break-evens use an undisturbed one of "
                                             "each problem, then the newest.")});
  }
}

// Findings that single a problem out. The others follow from its bound.
void AddNotableFindings(const DeviceResults& device, std::vector<Fact>& facts) {
  for (const Rule* rule : AllRules()) {
    if (rule->summary == nullptr) continue;
    std::vector<std::pair<double, const ProblemResult*>> hits;
    for (const ProblemResult* result : device.results) {
      for (const Finding& finding : result->findings) {
        if (finding.code == rule->code)
          hits.emplace_back(finding.time_us.value_or(0) / result->resident.wall_us, result);
      }
    }
    if (hits.empty()) continue;
    std::stable_sort(hits.begin(), hits.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    std::vector<std::string> names;
    for (size_t i = 0; i < std::min(kMostListed, hits.size()); ++i)
      names.push_back(hits[i].second->name());
    facts.push_back(
        {rule->code, absl::StrCat(rule->summary, " in ", FormatCount(std::ssize(hits), "problem"),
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
                      verdict.is_close_call() ? " (a close call)" : ""),
         verdict.evidence, verdict.bound});
  }
  return facts;
}

std::vector<Fact> FindingsOf(const ProblemResult& result) {
  std::vector<Fact> facts;
  facts.reserve(result.findings.size());
  for (const Finding& finding : result.findings) facts.push_back(FactOf(finding));
  return facts;
}

std::vector<Fact> ConclusionsOf(const DeviceResults& device) {
  std::vector<Fact> facts;
  AddTally(device, pb::SCENARIO_RESIDENT, facts);
  AddTally(device, pb::SCENARIO_ROUND_TRIP, facts);
  AddHeadrooms(device, facts);
  AddSeriesFacts(device.families, "Regimes", DescribeRegimes, facts);
  AddSeriesFacts(device.raced, ("The GPU beats " + RacedLibraries(device.results)).c_str(),
                 DescribeRaces, facts);
  AddFftwCaveats(device, facts);
  AddSeriesFacts(device.looped, "Batching", DescribeBatching, facts);
  AddNotableFindings(device, facts);
  AddRepeats(device, facts);
  return facts;
}

std::string DescribeBreakEven(const Series& series, const BreakEven& break_even,
                              const std::string& repaid) {
  if (break_even.raced.empty()) return "";
  std::string text = DescribeProvenLead(series, break_even) + repaid;
  if (const Results& unproven = break_even.unproven; !unproven.empty()) {
    absl::StrAppend(&text, "; ",
                    unproven.size() == 1 ? "unproven at "
                                         : absl::StrCat(unproven.size(), " unproven leads from "),
                    series.Place(*unproven.front()));
  }
  return text;
}

std::string DescribeTally(const std::map<Bound, int>& counts) {
  int total = 0;
  std::vector<std::string> parts;
  for (const auto& [bound, count] : counts) {
    total += count;
    parts.push_back(absl::StrCat(
        count, " ", bound == Bound::kUnknown ? "with no established bound" : Adjective(bound)));
  }
  return absl::StrCat("Of ", FormatCount(total, "problem"), ": ", absl::StrJoin(parts, ", "), ".");
}

std::string DescribeStake(const Finding& finding, const char* recurrence) {
  if (finding.bytes) return FormatBytes(*finding.bytes);
  if (!finding.time_us) return "";
  return absl::StrCat(finding.modelled ? "a modelled " : "", FormatTime(*finding.time_us),
                      finding.once ? " once" : recurrence);
}

Fact FactOf(const Finding& finding) {
  const std::string stake = DescribeStake(finding);
  return {absl::StrCat(finding.code, stake.empty() ? "" : ", ", stake),
          absl::StrCat(finding.evidence, " ", finding.remedy)};
}

std::string RepaidIn(std::optional<int64_t> calls) {
  return calls ? absl::StrCat(" (set-up repaid in ", FormatCount(*calls, "call"), ")") : "";
}

}  // namespace fftprof
