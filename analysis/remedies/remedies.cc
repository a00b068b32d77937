#include "analysis/remedies/remedies.h"

#include "analysis/model/thresholds.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/capture/variant.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

#define FFTPROF_POINT_TO_REMEDY(name) &(name),
constexpr std::array kRemedies = {FFTPROF_REMEDIES(FFTPROF_POINT_TO_REMEDY)};
static_assert(kRemedies.size() == pb::Change::Kind_MAX, "each kind of change needs a remedy");

}  // namespace

const char* Name(Effect effect) {
  if (effect == Effect::kSame) return "same";
  return effect == Effect::kConditional ? "conditional" : "differs";
}

pb::Change ChangeOf(pb::Change::Kind kind) {
  pb::Change change;
  change.set_kind(kind);
  return change;
}

pb::Change ChangeOf(pb::Change::Kind kind, int64_t count) {
  pb::Change change = ChangeOf(kind);
  change.set_count(count);
  return change;
}

const Remedy& RemedyOf(pb::Change::Kind kind) {
  return **std::ranges::find(kRemedies, kind, &Remedy::kind);
}

Effect EffectOf(const pb::Change& change) {
  if (!change.has_grounds()) return RemedyOf(change.kind()).effect;
  return change.grounds() == pb::Change::GROUNDS_PROVED ? Effect::kSame : Effect::kConditional;
}

// What is transformed is settled before how it is called.
void SortChanges(Changes& changes) {
  std::ranges::sort(changes, {}, [](const pb::Change& it) {
    return std::pair(RemedyOf(it.kind()).aspect, it.kind());
  });
}

Changes SortedChanges(const pb::Experiment& experiment) {
  Changes changes(experiment.changes().begin(), experiment.changes().end());
  SortChanges(changes);
  return changes;
}

Attempt PartOf(Attempt attempt, const pb::Change& change) {
  const Changes changes = SortedChanges(*attempt.record);
  const auto index = std::ranges::find(changes, change.kind(), &pb::Change::kind) - changes.begin();
  const auto& changed = attempt.record->candidate().replica().changed();
  if (change.has_problem()) attempt.problem = attempt.original = *ParseProblem(change.problem());
  if (index < changed.size())
    attempt.problem = ParseProblem(changed[static_cast<int>(index)]).value_or(attempt.problem);
  return attempt;
}

absl::StatusOr<pb::Variant> Apply(Changes changes, pb::Variant variant) {
  SortChanges(changes);
  for (const pb::Change& change : changes) {
    const Remedy& remedy = RemedyOf(change.kind());
    if (remedy.reshape != nullptr) {
      ASSIGN_OR_RETURN(const Problem problem, remedy.reshape(change, ProblemOf(variant)));
      variant.set_problem(Spell(problem));
    }
    if (remedy.rearrange != nullptr) remedy.rearrange(change, variant);
  }
  RETURN_IF_ERROR(ScheduleOf(variant).status());
  return variant;
}

bool Shortlist::CanRun(const pb::Change& change) const { return Apply({change}, baseline).ok(); }

Shortlist MakeShortlist(const pb::Variant& baseline, const ProblemResult& measured) {
  Shortlist list{baseline, measured};
  const std::optional<pb::Scenario> scenario = ScenarioOf(baseline);
  const TimeBreakdown* time = scenario ? measured.TimeOf(*scenario) : nullptr;
  if (time != nullptr && time->memcpy_us >= threshold::kCopiesDominate * time->wall_us) {
    list.kernels_pointless =
        absl::StrCat("copies take ", FormatPercent(time->memcpy_us / time->wall_us),
                     " of the call; --scenario resident tries it");
  }
  const TimeBreakdown& resident = measured.resident;
  list.fixed_cost_matters = measured.resident_verdict.bound == Bound::kLatency ||
                            resident.overhead_us >= threshold::kFixedCostMatters * resident.wall_us;
  for (const Remedy* remedy : kRemedies) {
    if (remedy->offer != nullptr) remedy->offer(ChangeOf(remedy->kind), list);
  }
  return list;
}

}  // namespace fftprof
