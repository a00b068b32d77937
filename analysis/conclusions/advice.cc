#include "analysis/conclusions/advice.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "analysis/advice/phrases.h"
#include "analysis/measured/time_breakdown.h"
#include "analysis/model/thresholds.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

std::string GainSentence(const Advice& advice, const Trial& trial) {
  if (trial.loop_speedup) {
    const std::string lines = WhereToChange(trial);
    return JoinParts({absl::StrCat(Describe(trial), When(!lines.empty(), ", at " + lines),
                                   ": the loop becomes ", When(trial.is_ceiling(), "up to "),
                                   FormatGain(*trial.loop_speedup), " as fast."),
                      QuestionAbout(trial)},
                     " ");
  }
  const bool more_work = trial.problem.batch != advice.problem.batch;
  return absl::StrCat(Describe(trial), " is ", FormatGain(trial.speedup->value), " as fast",
                      more_work ? " for each transform"
                                : absl::StrCat(": ", FormatTime(trial.candidate_us), " against ",
                                               FormatTime(trial.baseline_us)),
                      ".");
}

// Against the roof of the baseline's bound.
std::string NearnessToLimit(const Advice& advice) {
  const ProblemResult& measured = *advice.measured;
  const Traffic& traffic = measured.traffic;
  const pb::Roofs* roofs = measured.roofs;
  const Bound bound = advice.verdict->bound;
  if (roofs == nullptr || !traffic.roof_share) return "How near the roofs it runs is unknown.";
  if (bound == Bound::kTransfer && advice.scenario && roofs->has_pinned()) {
    const double link_us = LinkMicroseconds(advice.problem, roofs->pinned());
    return absl::StrCat("Its two copies would take ", FormatTime(link_us),
                        " at the link's roof, which is ",
                        FormatPercent(link_us / *advice.baseline_us), " of the call.");
  }
  if (bound == Bound::kLatency && measured.on_gpu()) {
    return absl::StrCat("It takes ", FormatTime(measured.resident.wall_us),
                        ", and launching and awaiting an empty kernel takes ",
                        FormatTime(roofs->launch_and_wait_us()), ".");
  }
  std::string text =
      absl::StrCat("It runs at ", When(traffic.is_lower_bound(), "no less than "),
                   FormatPercent(*traffic.roof_share), " of the ", measured.level(), " roof");
  if (measured.on_gpu() && traffic.passes && !traffic.in_cache)
    absl::StrAppendFormat(&text, ", in %.1f passes over the data", *traffic.passes);
  if (traffic.source == ByteSource::kModel) text += " (modelled bytes)";
  if (bound == Bound::kMemoryBandwidth || bound == Bound::kUnknown) return text + ".";
  absl::StrAppend(&text, ", and is ", Adjective(bound));
  if (measured.busiest_unit) {
    absl::StrAppend(&text, ", with ", measured.busiest_unit->name, " ",
                    FormatPercent(measured.busiest_unit->share), " busy");
  } else if (traffic.roof_gflops) {
    absl::StrAppend(&text, ", at ", FormatPercent(traffic.gflops / *traffic.roof_gflops),
                    " of the multiply-add roof");
  }
  return text + ".";
}

Fact NoGainInStepFact(const Advice& advice) {
  const pb::Subject::Step& step = *advice.step();
  const std::string share = absl::StrCat(
      "Its transforms take ", FormatPercent(std::min(1.0, step.transforms_us() / step.step_us())),
      " of the step");
  if (advice.step_is_at_limit())
    return {"The step is at the limit",
            absl::StrCat(share, ", and no change gains 5%. The costliest is ",
                         advice.measured->name(), ". ", NearnessToLimit(advice))};
  return {"No gain found with the same result",
          absl::StrCat(share,
                       ". It need not be at its limit, since only the changes above were tried.")};
}

Fact NoGainFact(const Advice& advice) {
  if (advice.step() != nullptr && advice.at_limit) return NoGainInStepFact(advice);
  if (advice.at_limit) {
    const bool size_helps = std::ranges::any_of(advice.trials, [](const Trial& trial) {
      return trial.rank > 0 && trial.is(pb::Change::KIND_SIZE);
    });
    return {absl::StrCat("Nothing to gain in this transform", When(advice.is_traced(), " alone"),
                         When(size_helps, " at its size")),
            absl::StrCat("No change that keeps the result ",
                         advice.most_possible <= threshold::kWorthwhileGain
                             ? "gains 5%"
                             : absl::StrCat("surely gains 5%, or could gain over ",
                                            FormatPercent(advice.most_possible - 1)),
                         ". ", NearnessToLimit(advice))};
  }
  std::string why = "The changes that help need more than --memory-limit.";
  if (!advice.study->memory) {
    why = "The experiments were cut short.";
  } else if (advice.unsettled > 0) {
    const bool time_would_help = std::ranges::any_of(advice.trials, [](const Trial& trial) {
      return trial.ruling == Ruling::kUnclear ||
             (!trial.speedup && trial.record->omission() == pb::Experiment::OMISSION_BUDGET);
    });
    why = absl::StrCat("That need not be the limit: ", FormatCount(advice.unsettled, "experiment"),
                       " that would keep the result gave no clear answer, for the reasons listed.",
                       When(time_would_help, " A larger --budget may settle that."));
  }
  return {"No gain found with the same result", absl::StrCat(why, " ", NearnessToLimit(advice))};
}

std::optional<Fact> MemoryFact(const Advice& advice) {
  if (!advice.study->memory || !advice.study->memory->has_largest_batch()) return std::nullopt;
  const pb::MemoryLimit& limit = *advice.study->memory;
  const bool given = advice.measured->capture->run.settings().has_memory_limit_bytes();
  const std::string room =
      given ? "the limit of " + FormatBytes(limit.limit_bytes())
            : absl::StrCat("the ", FormatBytes(limit.limit_bytes()), " that were free");
  const std::string needs = absl::StrCat(
      FormatBytes(limit.data_bytes()), " of data",
      When(advice.measured->on_gpu() && limit.has_work_area_bytes(),
           limit.work_area_bytes() == 0
               ? " and no work area"
               : absl::StrCat(" and a work area of ", FormatBytes(limit.work_area_bytes()))));
  if (limit.largest_batch() == 0)
    return Fact{"Memory", absl::StrCat("Not one transform fits ", room, ": it has ", needs, ".")};
  std::string text = absl::StrCat("The largest batch that fits ", room, " is ",
                                  limit.largest_batch(), ", with ", needs, ".");
  if (limit.largest_batch() < advice.asked.batch) {
    absl::StrAppend(&text, " The batch of ", advice.asked.batch, " takes ",
                    (advice.asked.batch - 1) / limit.largest_batch() + 1, " calls.");
  }
  for (const Trial& trial : advice.trials) {
    if (trial.ruling != Ruling::kFits) continue;
    absl::StrAppend(&text, " Each transform then ran ", FormatGain(trial.speedup->value),
                    " as fast.");
  }
  return Fact{"Memory", text};
}

Fact UntriedFact(const pb::Subject& subject) {
  const std::string findings = absl::StrJoin(
      subject.untried(), " and ", [](std::string* out, const pb::Subject::Untried& it) {
        absl::StrAppend(out, it.code(), " (", FormatTime(it.time_us()), ")");
      });
  return {"Beyond these experiments",
          absl::StrCat("The trace also has ", findings,
                       ", which they do not reproduce. Its own report says what to change.")};
}

Fact TracedFact(const pb::Subject& subject) {
  std::string text = FormatCount(subject.traced_calls(), "call") +
                     When(!subject.capture().empty(), " in " + subject.capture());
  if (subject.has_traced_us()) {
    absl::StrAppend(&text, " took ", FormatTime(subject.traced_us()));
    if (const auto calls = static_cast<double>(subject.traced_calls()); calls > 1)
      absl::StrAppend(&text, ", or ", FormatTime(subject.traced_us() / calls), " each");
  }
  return {
      "Traced",
      text + ". These timings cover the FFT calls only, so a program with other work gains less."};
}

std::vector<Fact> ReplicaFacts(const Advice& advice) {
  const pb::Subject::Step& step = *advice.step();
  const std::string& capture = advice.study->subject.capture();
  const double host_us =
      step.step_us() - step.transforms_us() - step.copies_us() - step.stand_ins_us();
  const auto part = [&](const char* name, double time_us) {
    return When(time_us >= 0.005 * step.step_us(),
                absl::StrCat(name, " (", FormatTime(time_us), ")"));
  };
  std::vector<Fact> facts = {
      {"Traced",
       absl::StrCat("The main loop", When(!capture.empty(), " of " + capture), " has ",
                    FormatCount(step.steps(), "step"), " of ", FormatTime(step.step_us()), ".")}};
  if (advice.baseline_us) {
    facts.push_back(
        {"Replica",
         absl::StrCat("Its step takes ", FormatTime(*advice.baseline_us), ", which ",
                      advice.matches_trace() ? "matches" : "does not match", " the trace.")});
  }
  facts.push_back({"Measured", absl::StrCat("The replica runs the program's transforms (",
                                            FormatTime(step.transforms_us()), ")",
                                            When(step.copies_us() > 0,
                                                 absl::StrCat(" and its copies (",
                                                              FormatTime(step.copies_us()), ")")),
                                            ".")});
  const std::string rest = JoinParts(
      {part("other kernels", step.stand_ins_us()), part("the host's work and planning", host_us)},
      " and for ");
  if (!rest.empty()) {
    facts.push_back({"The rest", absl::StrCat("The traced time is carried over for ", rest,
                                              ". What a change does to that time is estimated.")});
  }
  return facts;
}

}  // namespace

std::vector<Fact> BaselineFacts(const Advice& advice) {
  if (advice.step() != nullptr) return ReplicaFacts(advice);
  const pb::Variant& baseline = advice.baseline();
  std::vector<Fact> facts;
  if (advice.is_traced()) facts.push_back(TracedFact(advice.study->subject));
  if (advice.problem.batch < advice.asked.batch) {
    facts.push_back(
        {"Batch",
         absl::StrCat("To fit the budget and the memory, times and memory costs are for ",
                      advice.problem.batch, " of the ", advice.asked.batch, " transforms.")});
  }
  std::string now;
  if (advice.baseline_us) {
    now = FormatTime(*advice.baseline_us) +
          (baseline.has_batch_per_call()
               ? absl::StrCat(" for ", advice.problem.batch / baseline.batch_per_call(), " calls. ")
               : " a call. ");
  }
  const Verdict& verdict = *advice.verdict;
  absl::StrAppend(&now, advice.scenario ? "It" : "As one planned, resident call it",
                  verdict.bound == Bound::kUnknown ? " has no clear bound"
                                                   : absl::StrCat(" is ", Adjective(verdict.bound)),
                  When(verdict.is_close_call(), " (a close call)"), ". ", verdict.evidence);
  facts.push_back({"As it is", now, advice.verdict->bound});
  return facts;
}

std::vector<Fact> ConclusionsOf(const Advice& advice) {
  std::vector<Fact> facts;
  const Trial* same = advice.Best(Effect::kSame);
  const Trial* conditional = advice.Best(Effect::kConditional);
  if (same != nullptr) facts.push_back({"With the same result", GainSentence(advice, *same)});
  if (conditional != nullptr && (same == nullptr || Beats(*conditional->speedup, *same->speedup)))
    facts.push_back({"If the program allows it", GainSentence(advice, *conditional)});
  // What the trace found comes before a limit, which is only that of one transform.
  const bool gains = !facts.empty();
  if (!advice.study->subject.untried().empty()) facts.push_back(UntriedFact(advice.study->subject));
  const bool step_gains =
      advice.step() != nullptr && std::ranges::any_of(advice.trials, &Trial::rank);
  if (!gains && !step_gains) facts.push_back(NoGainFact(advice));
  for (const bool lossy : {false, true}) {
    std::string text;
    for (const Trial& trial : advice.trials) {
      if (trial.rank == 0 || trial.effect != Effect::kDiffers || trial.is_lossy() != lossy)
        continue;
      absl::StrAppend(&text, When(!text.empty(), " "), GainSentence(advice, trial));
      // A combination rests on several premises, so its best single part is named too.
      if (!trial.is_combination()) break;
    }
    if (!text.empty())
      facts.push_back(
          {lossy ? "If you can give up data or precision" : "If the result may differ", text});
  }
  if (const std::optional<Fact> memory = MemoryFact(advice)) facts.push_back(*memory);
  return facts;
}

}  // namespace fftprof
