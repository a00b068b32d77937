#include "analysis/compare/comparison.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "analysis/compare/differences.h"
#include "analysis/compare/work_split.h"
#include "analysis/measured/rivals.h"
#include "core/base/status.h"
#include "core/capture/names.h"

namespace fftprof {
namespace {

using ByName = std::map<absl::string_view, const ProblemResult*>;

ByName Index(const Results& results) {
  ByName index;
  for (const ProblemResult* result : results) index[result->name()] = result;
  return index;
}

absl::StatusOr<Contender> ContenderOf(const Analysis& analysis, const Capture& capture) {
  Contender contender{&capture};
  std::set<absl::string_view> seen;
  for (const ProblemResult& result : analysis.results()) {
    if (result.capture != &capture || result.is_baseline() || IsSecondOpinion(result) ||
        !seen.insert(result.name()).second)
      continue;
    contender.results.push_back(&result);
    // On a CPU there are roofs for each thread count, and the highest stand for it.
    const std::optional<Peaks> peaks = result.peaks;
    if (peaks && (!contender.peaks || peaks->fp32_gflops > contender.peaks->fp32_gflops))
      contender.peaks = peaks;
  }
  if (contender.results.empty()) return BadInput(capture.path, " holds no measurement to compare");
  return contender;
}

// Each takes the plainest name that no other has.
void NameContenders(std::vector<Contender>& contenders) {
  for (Contender& contender : contenders) contender.name = ShortDeviceName(contender.device());
  std::map<std::string, std::set<std::string>> paths;
  for (int round = 0; round < 2; ++round) {
    paths.clear();
    for (const Contender& contender : contenders)
      paths[contender.name].insert(contender.capture->path);
    for (Contender& contender : contenders) {
      const std::filesystem::path path = contender.capture->path;
      if (paths[contender.name].size() > 1 || contender.name.empty())
        contender.name = round == 0 ? path.stem() : path;
    }
  }
  std::map<std::string, int> counts;
  for (Contender& contender : contenders) {
    if (const int count = ++counts[contender.name]; count > 1)
      absl::StrAppend(&contender.name, " #", count);
  }
}

void FindCommon(std::vector<Contender>& contenders) {
  std::vector<ByName> indices;
  indices.reserve(contenders.size());
  for (const Contender& contender : contenders) indices.push_back(Index(contender.results));
  for (const ProblemResult* result : contenders[0].results) {
    const auto has = [&](const ByName& index) { return index.contains(result->name()); };
    if (!std::all_of(indices.begin(), indices.end(), has)) continue;
    for (size_t i = 0; i < contenders.size(); ++i)
      contenders[i].common.results.push_back(indices[i].at(result->name()));
  }
  for (Contender& contender : contenders) {
    contender.common.name = contender.name;
    contender.common.families = MakeFamilies(contender.common.results);
  }
}

void AddUnmatched(const ByName& present, size_t missing_from, size_t only_in, pb::Scenario scenario,
                  Comparison& comparison) {
  const Contender& lacking = comparison.contenders[missing_from];
  std::map<absl::string_view, const pb::Failure*> failures;
  for (const pb::Failure& failure : lacking.capture->failures) {
    if (failure.backend() == lacking.results.front()->measurement->backend())
      failures[failure.problem()] = &failure;
  }
  for (const ProblemResult* result : comparison.contenders[only_in].results) {
    if (result->TimeOf(scenario) == nullptr || present.contains(result->name())) continue;
    comparison.unmatched.push_back(
        {result, scenario, only_in, missing_from, failures[result->name()]});
  }
}

absl::Status Match(size_t index, pb::Scenario scenario, Comparison& comparison) {
  const Contender& base = comparison.contenders[0];
  const Contender& other = comparison.contenders[index];
  const auto measured = [&](const ProblemResult& result) {
    return result.TimeOf(scenario) != nullptr;
  };
  const Results in_base = Filter(base.results, measured);
  const ByName in_other = Index(Filter(other.results, measured));
  if (in_base.empty() || in_other.empty()) {
    return BadInput((in_base.empty() ? base : other).capture->path, " has no ", Name(scenario),
                    " measurement; --scenario chooses what is compared");
  }
  const size_t before = comparison.pairings.size();
  for (const ProblemResult* result : in_base) {
    const auto found = in_other.find(result->name());
    if (found == in_other.end()) continue;
    comparison.pairings.push_back(Pair(*result, base.name, *found->second, other.name, scenario));
    comparison.pairings.back().contender = index;
  }
  if (comparison.pairings.size() == before) {
    return BadInput(base.capture->path, " and ", other.capture->path, " have no ", Name(scenario),
                    " problem in common: the first has ", in_base.front()->name(),
                    ", say, and the second ", in_other.begin()->first,
                    ". `fftprof report` shows unlike captures together");
  }
  AddUnmatched(in_other, index, 0, scenario, comparison);
  AddUnmatched(Index(in_base), 0, index, scenario, comparison);
  return absl::OkStatus();
}

// A capture in which all that it shares with the base has failed leaves nothing to set side by
// side.
absl::Status CheckForTotalFailure(const Capture& base, const Capture& other) {
  std::set<absl::string_view> problems;
  for (const pb::Measurement& measurement : base.measurements)
    problems.insert(measurement.problem());
  for (const pb::Measurement& measurement : other.measurements) {
    if (problems.contains(measurement.problem())) return absl::OkStatus();
  }
  for (const pb::Failure& failure : other.failures) {
    if (failure.skipped() || !problems.contains(failure.problem())) continue;
    return absl::AbortedError(absl::StrCat("no problem of ", base.path, " runs in ", other.path,
                                           "; ", failure.problem(),
                                           " fails with: ", failure.reason()));
  }
  return absl::OkStatus();
}

absl::Status AddGate(const GateRule& rule, Comparison& comparison) {
  if (comparison.scenarios.front() == pb::SCENARIO_FIRST_CALL)
    return BadInput(
        "a first call is one sample, too few to gate on; leave first_call out of --scenario");
  GateOutcome& gate = comparison.gate.emplace(ApplyGate(rule, comparison.pairings));
  for (const Unmatched& unmatched : comparison.unmatched) {
    if (unmatched.only_in == 0) ++(unmatched.is_new_failure() ? gate.new_failures : gate.missing);
  }
  if (gate.failed()) return absl::OkStatus();
  for (const Unmatched& unmatched : comparison.unmatched) {
    const Capture& lacking = *comparison.contenders[unmatched.missing_from].capture;
    if (unmatched.only_in != 0 || lacking.complete) continue;
    return BadInput(lacking.path, " was cut short and lacks ", unmatched.result->name(),
                    ", so the gate cannot pass it; complete it with `fftprof sweep --resume`");
  }
  return absl::OkStatus();
}

}  // namespace

std::optional<double> Contender::LaunchBytes() const {
  const pb::Roofs* roofs = results.front()->roofs;
  if (!on_gpu() || roofs == nullptr) return std::nullopt;
  return roofs->launch_and_wait_us() * roofs->dram_gbs() * 1e3;
}

std::vector<std::vector<const Pairing*>> Comparison::Groups() const {
  std::vector<std::vector<const Pairing*>> groups;
  for (const Pairing& pairing : pairings) {
    const Pairing* last = groups.empty() ? nullptr : groups.back().back();
    if (last == nullptr || last->contender != pairing.contender ||
        last->scenario != pairing.scenario)
      groups.emplace_back();
    groups.back().push_back(&pairing);
  }
  return groups;
}

std::string Comparison::ScenarioSuffix(pb::Scenario scenario) const {
  return scenarios == std::vector{pb::SCENARIO_RESIDENT} ? "" : absl::StrCat(", ", Name(scenario));
}

absl::StatusOr<Comparison> Compare(const Analysis& analysis,
                                   const std::vector<pb::Scenario>& scenarios,
                                   const std::optional<GateRule>& gate) {
  Comparison comparison{scenarios};
  for (const Capture& capture : analysis.captures()) {
    if (gate) RETURN_IF_ERROR(CheckForTotalFailure(analysis.captures()[0], capture));
    ASSIGN_OR_RETURN(comparison.contenders.emplace_back(), ContenderOf(analysis, capture));
  }
  NameContenders(comparison.contenders);
  for (size_t i = 1; i < comparison.contenders.size(); ++i) {
    for (const pb::Scenario scenario : scenarios) RETURN_IF_ERROR(Match(i, scenario, comparison));
  }
  FindCommon(comparison.contenders);
  AddWorkSplits(comparison);
  comparison.differences = FindDifferences(comparison);
  comparison.warnings = NamedWarnings(comparison.contenders);
  if (gate) RETURN_IF_ERROR(AddGate(*gate, comparison));
  return comparison;
}

}  // namespace fftprof
