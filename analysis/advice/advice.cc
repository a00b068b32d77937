#include "analysis/advice/advice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "analysis/advice/speedup.h"
#include "analysis/model/thresholds.h"
#include "core/base/text.h"
#include "core/capture/variant.h"
#include "core/problem/spelling.h"
#include "core/statistics/statistics.h"

namespace fftprof {
namespace {

constexpr double kLargestF16 = 65504;

// To the three digits that are shown, so that a limit is never overstated.
double RoundedDown(double value) {
  const double scale = std::pow(10, 2 - std::floor(std::log10(value)));
  return std::floor(value * scale) / scale;
}

void AddTimes(const Advice& advice, Trial& trial) {
  const pb::Experiment& record = *trial.record;
  trial.speedup = SpeedupOf(record, advice.problem);
  std::vector<double> baseline_us;
  std::vector<double> candidate_us;
  for (const pb::Bout& bout : record.bouts()) {
    baseline_us.insert(baseline_us.end(), bout.baseline_us().begin(), bout.baseline_us().end());
    candidate_us.insert(candidate_us.end(), bout.candidate_us().begin(), bout.candidate_us().end());
  }
  trial.rounds = static_cast<int>(baseline_us.size());
  trial.baseline_us = Median(baseline_us);
  trial.candidate_us = Median(candidate_us);
  const pb::Footprint& before = record.baseline_footprint();
  const pb::Footprint& after = record.candidate_footprint();
  const bool leaves = !ShareAWorker(record.candidate().backend(), advice.baseline().backend());
  trial.extra_bytes = (leaves ? 0 : after.memory_bytes()) - before.memory_bytes();
  trial.extra_pinned_bytes = after.pinned_bytes() - before.pinned_bytes();
  if (advice.step() == nullptr) return;
  // Time that the replica lacks is taken to stay as it is.
  const double step_us = advice.step()->step_us();
  const double covered_us = std::min(step_us, trial.baseline_us);
  trial.loop_speedup = step_us / (step_us - covered_us + covered_us / trial.speedup->value);
}

bool ExceedsLimit(const Advice& advice, const Trial& trial) {
  const pb::Settings& settings = advice.measured->capture->run.settings();
  // The experiments may have run on a part of the batch.
  const double scale = trial.problem.batch == advice.problem.batch
                           ? std::max(1.0, static_cast<double>(advice.asked.batch) /
                                               static_cast<double>(advice.problem.batch))
                           : 1;
  return settings.has_memory_limit_bytes() && trial.extra_bytes > 0 &&
         static_cast<double>(trial.record->candidate_footprint().memory_bytes()) * scale >
             static_cast<double>(settings.memory_limit_bytes());
}

Ruling RulingAlone(const Advice& advice, const Trial& trial) {
  if (!trial.speedup) {
    return trial.record->omission() == pb::Experiment::OMISSION_FAILED ? Ruling::kFailed
                                                                       : Ruling::kNotRun;
  }
  if (trial.is(pb::Change::KIND_FIT_MEMORY)) return Ruling::kFits;
  if (NeedsSecondBout(*trial.record, advice.problem)) return Ruling::kUnclear;
  const double trivial = GainOfFewerPoints(*trial.record, advice.problem);
  if (trial.speedup->low > threshold::kWorthwhileGain * trivial)
    return ExceedsLimit(advice, trial) ? Ruling::kOverLimit : Ruling::kRecommended;
  const double handicap = trial.lacks_plan_time() ? threshold::kEstimatedPlanHandicap : 1;
  if (trial.speedup->high * handicap > threshold::kPossibleGain * trivial) return Ruling::kUnclear;
  return trial.speedup->high < 1 / threshold::kWorthwhileGain ? Ruling::kSlower : Ruling::kNoGain;
}

Trial TrialOf(const Advice& advice, const pb::Experiment& record) {
  Trial trial{{&record, ProblemOf(record.candidate()), &advice.baseline(), advice.measured,
               advice.asked.batch}};
  for (const pb::Change& change : record.changes())
    trial.effect = std::max(trial.effect, EffectOf(change));
  if (const pb::Change first = SortedChanges(record).front(); first.has_problem())
    trial.original = *ParseProblem(first.problem());
  if (!record.bouts().empty()) AddTimes(advice, trial);
  if (trial.problem.precision == Precision::kF16 && advice.problem.precision != Precision::kF16)
    trial.largest_amplitude = RoundedDown(kLargestF16 / static_cast<double>(Points(trial.problem)));
  trial.ruling = RulingAlone(advice, trial);
  return trial;
}

// How far a change goes, among those that differ only in degree.
double Degree(const Trial& trial) {
  if (!trial.is(pb::Change::KIND_SIZE)) return static_cast<double>(trial.change().count());
  return std::abs(static_cast<double>(Points(trial.problem) - Points(trial.original)));
}

// Of changes that differ only in degree, the mildest stands that comes near the best.
void KeepOneOfEachFamily(Advice& advice) {
  std::map<std::tuple<int, bool, std::string>, std::vector<Trial*>> families;
  for (Trial& trial : advice.trials) {
    if (trial.ruling != Ruling::kRecommended || trial.is_combination()) continue;
    families[{trial.change().kind(), trial.truncates(), trial.change().precision()}].push_back(
        &trial);
  }
  for (const auto& [key, family] : families) {
    const auto speed = [](const Trial* trial) { return trial->speedup->value; };
    const Trial* chosen = std::ranges::max(family, {}, speed);
    const double enough =
        speed(chosen) / (chosen->is(pb::Change::KIND_LARGER_BATCH) ? threshold::kNearBestBatch
                                                                   : threshold::kWorthwhileGain);
    for (const Trial* trial : family) {
      if (speed(trial) >= enough && Degree(*trial) < Degree(*chosen)) chosen = trial;
    }
    for (Trial* trial : family) {
      if (trial != chosen) trial->ruling = Ruling::kOutdone;
      trial->goes_too_far = speed(trial) > speed(chosen);
    }
  }
}

// A remedy that includes a simpler one must do better than that alone.
void WeighWhatImpliesMore(Advice& advice) {
  for (Trial& trial : advice.trials) {
    if (trial.ruling != Ruling::kRecommended || trial.is_combination()) continue;
    for (const Trial& other : advice.trials) {
      if (other.ruling == Ruling::kRecommended && !other.is_combination() &&
          std::ranges::count(trial.remedy().includes, other.change().kind()) > 0 &&
          !Beats(*trial.speedup, *other.speedup))
        trial.ruling = Ruling::kOutdone;
    }
  }
}

bool IsPartOf(const Trial& part, const Trial& whole) {
  const auto& changes = whole.record->changes();
  return part.record->changes_size() < changes.size() &&
         std::ranges::all_of(part.record->changes(), [&](const pb::Change& change) {
           return std::ranges::count(changes, change.SerializeAsString(),
                                     &pb::Change::SerializeAsString) > 0;
         });
}

// A combination must beat all that is simpler, and gives way to a larger one that beats it.
void WeighCombinations(Advice& advice) {
  std::map<std::pair<Effect, bool>, Trial*> best;
  for (Trial& whole : advice.trials) {
    if (!whole.is_combination() || !whole.speedup) continue;
    double product = 1;
    int singles = 0;
    for (const Trial& part : advice.trials) {
      if (!part.speedup || !IsPartOf(part, whole)) continue;
      if (whole.ruling == Ruling::kRecommended && !Beats(*whole.speedup, *part.speedup))
        whole.ruling = Ruling::kOutdone;
      if (part.is_combination()) continue;
      product *= part.speedup->value;
      ++singles;
    }
    if (singles == whole.record->changes_size()) whole.product_of_parts = product;
    if (whole.ruling != Ruling::kRecommended) continue;
    Trial*& leader = best.try_emplace({whole.effect, whole.is_lossy()}, &whole).first->second;
    if (leader == &whole) continue;
    const bool takes_over = whole.speedup->value > leader->speedup->value;
    (takes_over ? std::exchange(leader, &whole) : &whole)->ruling = Ruling::kOutdone;
  }
}

void RankTrials(Advice& advice) {
  std::ranges::stable_sort(advice.trials, {}, [](const Trial& trial) {
    const bool recommended = trial.ruling == Ruling::kRecommended;
    return std::tuple(trial.ruling, recommended ? trial.effect : Effect::kSame,
                      recommended && trial.is_lossy(), trial.speedup ? -trial.speedup->value : 0);
  });
  int rank = 0;
  for (Trial& trial : advice.trials) {
    if (trial.ruling == Ruling::kRecommended) trial.rank = ++rank;
  }
}

void JudgeLimit(Advice& advice) {
  bool helps = false;
  for (const Trial& trial : advice.trials) {
    if (trial.effect == Effect::kDiffers || trial.is(pb::Change::KIND_FIT_MEMORY)) continue;
    if (trial.speedup) advice.most_possible = std::max(advice.most_possible, trial.speedup->high);
    helps |= trial.ruling <= Ruling::kOverLimit;
    const pb::Experiment::Omission omission = trial.record->omission();
    const bool left_open = !trial.speedup && omission != pb::Experiment::OMISSION_UNSUPPORTED &&
                           omission != pb::Experiment::OMISSION_BOUND;
    if (left_open || trial.ruling == Ruling::kUnclear) ++advice.unsettled;
  }
  advice.at_limit = !helps && advice.unsettled == 0 && advice.study->memory.has_value();
}

}  // namespace

const char* Name(Ruling ruling) {
  constexpr std::array kNames = {"recommended", "outdone", "over_limit", "fits",   "unclear",
                                 "no_gain",     "slower",  "failed",     "not_run"};
  return kNames.at(static_cast<size_t>(ruling));
}

std::string Trial::name() const {
  return absl::StrJoin(record->changes(), "+", [](std::string* out, const pb::Change& change) {
    out->append(RemedyOf(change.kind()).name);
  });
}

const Trial* Advice::Best(Effect effect) const {
  const auto best = std::ranges::find_if(
      trials, [&](const Trial& trial) { return trial.rank > 0 && trial.effect == effect; });
  return best == trials.end() ? nullptr : &*best;
}

bool Beats(const Interval& better, const Interval& worse) {
  return better.low > worse.high && better.value > threshold::kWorthwhileGain * worse.value;
}

Advice Advise(const Study& study, const ProblemResult& measured) {
  Advice advice{.study = &study,
                .measured = &measured,
                .asked = *ParseProblem(study.subject.problem()),
                .problem = measured.problem,
                .scenario = ScenarioOf(study.subject.baseline()),
                .verdict = &measured.resident_verdict};
  if (advice.scenario && measured.VerdictOf(*advice.scenario) == nullptr) advice.scenario.reset();
  if (advice.scenario) {
    advice.verdict = measured.VerdictOf(*advice.scenario);
    advice.baseline_us = measured.TimeOf(*advice.scenario)->wall_us;
  }
  std::vector<double> baseline_us;
  for (const pb::Experiment& record : study.experiments) {
    const Trial& trial = advice.trials.emplace_back(TrialOf(advice, record));
    if (trial.speedup) baseline_us.push_back(trial.baseline_us);
  }
  if (const pb::Subject::Step* step = advice.step())
    baseline_us.insert(baseline_us.end(), step->replica_us().begin(), step->replica_us().end());
  if (!baseline_us.empty()) advice.baseline_us = Median(baseline_us);
  WeighWhatImpliesMore(advice);
  KeepOneOfEachFamily(advice);
  WeighCombinations(advice);
  RankTrials(advice);
  JudgeLimit(advice);
  return advice;
}

const char* Advice::status() const {
  if (at_limit) return "at_limit";
  const bool gains = Best(Effect::kSame) != nullptr || Best(Effect::kConditional) != nullptr;
  return gains ? "can_gain" : "unsettled";
}

bool Advice::matches_trace() const {
  return baseline_us &&
         std::abs(*baseline_us / step()->step_us() - 1) <= threshold::kReplicaTolerance;
}

bool Advice::step_is_at_limit() const {
  const auto is_futile = [](const Trial& it) {
    if (it.speedup) return it.ruling == Ruling::kNoGain || it.ruling == Ruling::kSlower;
    return it.record->omission() == pb::Experiment::OMISSION_BOUND ||
           (it.record->omission() == pb::Experiment::OMISSION_UNSUPPORTED &&
            it.is(pb::Change::KIND_VKFFT));
  };
  return at_limit && matches_trace() && study->subject.untried().empty() &&
         std::ranges::all_of(trials, is_futile) &&
         step()->transforms_us() >= threshold::kStepOfTransforms * step()->step_us() &&
         measured->resident_verdict.bound != Bound::kLatency;
}

const char* Advice::step_status() const {
  if (std::ranges::any_of(trials, &Trial::rank)) return "can_gain";
  return step_is_at_limit() ? "at_limit" : "unsettled";
}

std::vector<std::string> WarningsAbout(const Advice& advice) {
  std::vector<std::string> warnings;
  const pb::Subject& subject = advice.study->subject;
  if (subject.has_device() && subject.device() != advice.measured->device()) {
    warnings.push_back(absl::StrCat("The capture is from ", subject.device(),
                                    ", but the experiments ran on ", advice.measured->device(),
                                    ", and their results hold only there."));
  }
  if (advice.problem.input.stride != advice.asked.input.stride ||
      advice.problem.output.stride != advice.asked.output.stride) {
    warnings.push_back(
        absl::StrCat("For lack of memory the experiments ran on ", advice.measured->name(),
                     ". Its stride is another, so gains from the layout may differ."));
  }
  if (advice.step() != nullptr && advice.baseline_us && !advice.matches_trace()) {
    warnings.push_back(absl::StrCat("The replica does not match the trace: its step takes ",
                                    FormatTime(*advice.baseline_us), " and the program's took ",
                                    FormatTime(advice.step()->step_us()),
                                    ". The loop may gain otherwise."));
  }
  if (advice.step() == nullptr && advice.baseline_us && subject.has_traced_us() &&
      subject.traced_calls() >= threshold::kManyCalls && advice.problem == advice.asked &&
      !advice.baseline().has_batch_per_call()) {
    const double call_us = subject.traced_us() / static_cast<double>(subject.traced_calls());
    if (Factor(call_us, *advice.baseline_us) > threshold::kUnlikeTheTrace) {
      warnings.push_back(absl::StrCat("A call of ", subject.problem(), " took ",
                                      FormatTime(call_us), " in the trace and takes ",
                                      FormatTime(*advice.baseline_us),
                                      " in the experiments, so the program may gain otherwise."));
    }
  }
  if (!subject.lacks().empty()) {
    warnings.push_back(
        absl::StrCat("The traced calls of ", subject.problem(), " used ",
                     absl::StrJoin(subject.lacks(), " and "),
                     ". The experiments do not, so the program may gain otherwise."));
  }
  for (const Trial& trial : advice.trials) {
    if (trial.ruling == Ruling::kFailed) {
      warnings.push_back(absl::StrCat("The experiment ", trial.name(), " on ", subject.problem(),
                                      " failed: ", trial.record->detail(), "."));
    }
    if (trial.rank > 0 && trial.overflows()) {
      warnings.push_back(
          absl::StrCat("f16 would overflow at size ", SpellShape(trial.problem.shape),
                       " on a mean or a tone above ", absl::SixDigits(*trial.largest_amplitude),
                       ". Scale the input down first, or use bf16."));
    }
  }
  return warnings;
}

}  // namespace fftprof
