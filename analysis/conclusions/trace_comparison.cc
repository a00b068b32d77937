#include "analysis/conclusions/trace_comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "analysis/conclusions/loops.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// A change is named if it is this share of the longer step, and of the change of the whole step.
constexpr double kNamedShare = 0.03;
constexpr double kNamedShareOfChange = 0.1;
constexpr size_t kMostNamedChanges = 3;

std::string FromTo(double base_us, double other_us) {
  const double ratio = std::max(base_us, other_us) / std::min(base_us, other_us);
  return absl::StrCat(
      "from ", FormatTime(base_us), " to ", FormatTime(other_us),
      When(ratio >= 1 + kNamedShare, absl::StrCat(", which is ", FormatSpeedup(ratio),
                                                  other_us < base_us ? " faster" : " slower")));
}

std::string DescribeOperation(const OperationPair& pair) {
  const std::string place = PlaceOf(pair.latest());
  const std::string what = absl::StrCat(TitleOf(pair.base ? *pair.base : *pair.other, 48),
                                        When(!place.empty(), " at " + place));
  const std::string time = FormatTime(std::abs(pair.added_us()));
  if (!pair.base) return absl::StrCat(what, " is new and costs ", time);
  if (!pair.other) return absl::StrCat(what, " is gone, which saves ", time);
  const bool is_slower = pair.added_us() > 0;
  if (TitleOf(*pair.base, 48) != TitleOf(*pair.other, 48)) {
    return absl::StrCat(what, " became ", TitleOf(*pair.other, 48), ", which ",
                        is_slower ? "costs " : "saves ", time);
  }
  return absl::StrCat(what,
                      When(pair.base->kind && !pair.RunsAsOften(),
                           absl::StrFormat(" runs %.3g times in place of %.3g, and",
                                           pair.other->count, pair.base->count)),
                      " takes ", time, is_slower ? " more" : " less");
}

// What made the difference comes first, and not what worked against it.
std::string DescribeOperations(const LoopPair& loop) {
  const double added_us = loop.other_us() - loop.base->step_us();
  const double least_us = std::max(kNamedShare * std::max(loop.base->step_us(), loop.other_us()),
                                   kNamedShareOfChange * std::abs(added_us));
  std::vector<const OperationPair*> changes = Pointers(loop.operations);
  std::erase_if(changes, [&](auto* it) { return std::abs(it->added_us()) < least_us; });
  std::ranges::stable_sort(changes, std::greater(),
                           [](auto* it) { return std::abs(it->added_us()); });
  changes.resize(std::min(changes.size(), kMostNamedChanges));
  std::stable_partition(changes.begin(), changes.end(),
                        [&](auto* it) { return it->added_us() * added_us > 0; });
  if (changes.empty()) return "No single operation changed by much.";
  return absl::StrCat("In a step, ",
                      absl::StrJoin(changes, "; ",
                                    [](std::string* out, const OperationPair* it) {
                                      *out += DescribeOperation(*it);
                                    }),
                      ".");
}

// Empty unless the two GPUs differ.
std::string DescribeFollowing(const LoopPair& loop) {
  std::map<Follows, double> times_us;
  for (const OperationPair& it : loop.operations) {
    if (it.follows && it.follows != Follows::kUnknown) times_us[*it.follows] += it.base->time_us();
  }
  std::vector<std::string> parts;
  for (const auto& [follows, time_us] : times_us) {
    if (const double share = time_us / loop.base->step_us(); share >= kNamedShare)
      parts.push_back(absl::StrCat(FormatPercent(share), " ", FollowsPhrase(follows)));
  }
  return When(!parts.empty(), absl::StrCat("Of the first step, ", ListInWords(parts), "."));
}

std::string DescribeLoop(const LoopPair& loop) {
  if (!loop.is_paired()) {
    return absl::StrCat(loop.base != nullptr ? "It is gone. It had " : "It is new, and has ",
                        StepsOf(loop.base != nullptr ? *loop.base : *loop.other), ".");
  }
  const bool is_regrouped = loop.other_steps != 1;
  const std::string steps = absl::StrCat(StepsOf(*loop.base), " became ", StepsOf(*loop.other));
  const std::string following = DescribeFollowing(loop);
  return JoinParts(
      {When(is_regrouped, absl::StrCat("The same FFT work is divided differently: ", steps, ".")),
       absl::StrCat(is_regrouped ? "The work of one former step goes " : "A step goes ",
                    FromTo(loop.base->step_us(), loop.other_us()), "."),
       When(std::abs(loop.more_steps - 1) >= kNamedShare,
            absl::StrCat("The number of steps differs: ", steps, ".")),
       When(loop.is_unlike,
            absl::StrCat("The two do different amounts of FFT work, so their steps may not be "
                         "comparable: ",
                         steps, ".")),
       following.empty() ? DescribeOperations(loop) : following},
      " ");
}

double SetUpMicroseconds(const TraceResult& trace) {
  double sum_us = 0;
  for (const TransformResult& transform : trace.transforms) sum_us += transform.totals.setup_us;
  return sum_us;
}

// For traces without steps.
std::string DescribeTotals(const TraceResult& base, const TraceResult& other) {
  const auto recurring_us = [](const TraceResult& it) {
    return it.wall_us - SetUpMicroseconds(it) + it.chores_us;
  };
  const bool is_known =
      base.is_whole() && other.is_whole() && std::min(recurring_us(base), recurring_us(other)) > 0;
  return absl::StrCat(
      "One of the two has no steps, so only totals can be compared. ",
      is_known ? absl::StrCat("Without set-up",
                              When(base.chores_us + other.chores_us > 0,
                                   ", and with the shifts, scaling and copies around them"),
                              ", the transforms go ",
                              FromTo(recurring_us(base), recurring_us(other)), ". ")
               : "",
      "Calls: ", Change(absl::StrCat(base.calls), absl::StrCat(other.calls)),
      ". Plans: ", Change(absl::StrCat(base.plans), absl::StrCat(other.plans)), ".");
}

std::string DescribeFindings(const TraceContender& contender) {
  std::vector<std::string> parts;
  for (const auto& [label, codes] : {std::pair{"New", &contender.added},
                                     {"Gone", &contender.gone},
                                     {"Still there", &contender.kept}})
    parts.push_back(When(!codes->empty(), absl::StrCat(label, ": ", ListInWords(*codes), ".")));
  return JoinParts(parts, " ");
}

std::string DescribeDevices(const TraceResult& base, const TraceResult& other) {
  if (base.transforms.empty() || other.transforms.empty()) return "";
  const Observation& from = base.transforms[0];
  const Observation& to = other.transforms[0];
  if (from.device() == to.device()) return "";
  return absl::StrCat(
      "The first trace ran on ", from.device(), ", and this one on ", to.device(),
      from.peaks && to.peaks
          ? absl::StrCat(", which has ", FormatSpeedup(to.peaks->dram_gbs / from.peaks->dram_gbs),
                         " the bandwidth and ",
                         FormatSpeedup(to.peaks->fp32_gflops / from.peaks->fp32_gflops),
                         " the FP32 rate")
          : "",
      ".");
}

std::string HowMuchSlower(const LoopPair& loop) {
  const double ratio = 1 / loop.speedup();
  return ratio < 2 ? absl::StrFormat("is %.1f%% slower", 100 * (ratio - 1))
                   : absl::StrCat("takes ", FormatRatio(ratio), " as long");
}

std::string DescribeDoubt(const LoopPair& loop, const GateRule& rule) {
  if (!loop.is_paired()) return "is new, so there is nothing to compare it with";
  if (loop.is_unlike) return "does another amount of work, in another number of steps";
  const double slowdown = 1 / loop.speedup() - 1;
  if (slowdown <= rule.threshold && loop.runs_longer) {
    return absl::StrCat("has ", FormatSpeedup(loop.more_steps),
                        " as many steps, which is a regression unless you asked for a longer run");
  }
  return absl::StrFormat(
      "%s, but %s", HowMuchSlower(loop),
      slowdown <= loop.gate->allowed
          ? absl::StrFormat("two runs of such a loop can differ by %.0f%%",
                            100 * loop.gate->allowed)
          : "its steps are too few or too uneven to prove it, or its GPU was shared");
}

}  // namespace

std::string NameOfLoop(const LoopPair& pair, const TraceResult& base, const TraceResult& other) {
  if (pair.base == nullptr)
    return absl::StrCat("Loop ", pair.other - other.loops.data() + 1, " of the later trace");
  return pair.base == base.main_loop() ? "The main loop"
                                       : absl::StrCat("Loop ", pair.base - base.loops.data() + 1);
}

std::string Change(const std::string& before, const std::string& after) {
  if (before == after) return before;
  return absl::StrCat(before.empty() ? "-" : before, " -> ", after.empty() ? "-" : after);
}

std::string TitleOf(const OperationPair& pair, size_t longest_name) {
  return Change(TitleOf(pair.base ? *pair.base : *pair.other, longest_name),
                TitleOf(pair.latest(), longest_name));
}

const char* FollowsPhrase(Follows follows) {
  return std::array{"followed bandwidth",
                    "followed bandwidth in part",
                    "followed the compute rate",
                    "followed both rates",
                    "is set by the host",
                    "is set by the link to the host",
                    "",
                    "",
                    "followed neither rate",
                    "did not move",
                    ""}
      .at(static_cast<size_t>(follows));
}

std::string DescribeGate(const TraceComparison& comparison) {
  const GateOutcome& gate = *comparison.gate;
  std::vector<std::string> sentences = {gate.failed()           ? "Failed."
                                        : gate.inconclusive > 0 ? "Cannot tell."
                                                                : "Passed."};
  for (const TraceContender& contender : comparison.others) {
    const std::string& path = contender.trace->capture->path;
    if (contender.fails)
      sentences.push_back(absl::StrCat("The program fails in ", path, ", and did not before."));
    for (const LoopPair& it : contender.loops) {
      if (!it.gate || it.gate->status == GateStatus::kPass) continue;
      sentences.push_back(
          absl::StrCat(NameOfLoop(it, *comparison.base, *contender.trace),
                       When(comparison.others.size() > 1, absl::StrCat(" (", path, ")")), " ",
                       it.gate->status == GateStatus::kInconclusive
                           ? DescribeDoubt(it, gate.rule)
                           : absl::StrFormat("%s, which is beyond both %g%% and the noise",
                                             HowMuchSlower(it), 100 * gate.rule.threshold),
                       "."));
    }
  }
  if (sentences.size() == 1)
    sentences.push_back(
        absl::StrFormat("No loop is more than %g%% slower.", 100 * gate.rule.threshold));
  if (gate.missing > 0) {
    sentences.push_back(absl::StrCat(FormatCount(gate.missing, "loop"), " of the first trace ",
                                     gate.missing == 1 ? "is" : "are", " gone."));
  }
  if (!gate.failed() && gate.inconclusive + gate.missing > 0)
    sentences.emplace_back("The gate passes, and --strict would make it fail.");
  return JoinParts(sentences, " ");
}

std::vector<Fact> ConclusionsOf(const TraceComparison& comparison) {
  const TraceResult& base = *comparison.base;
  std::vector<Fact> facts;
  if (comparison.gate) facts.push_back({"Regression gate", DescribeGate(comparison)});
  for (const TraceContender& contender : comparison.others) {
    const TraceResult& other = *contender.trace;
    const std::string where = When(comparison.others.size() > 1, " in " + other.capture->path);
    facts.push_back({"GPUs" + where, DescribeDevices(base, other)});
    if (contender.loops.empty()) facts.push_back({"Totals" + where, DescribeTotals(base, other)});
    for (const LoopPair& it : contender.loops) {
      if (it.matters) facts.push_back({NameOfLoop(it, base, other) + where, DescribeLoop(it)});
    }
    facts.push_back({"Findings" + where, DescribeFindings(contender)});
    facts.push_back({"Set-up" + where,
                     absl::StrCat("First plans take ", FormatTime(SetUpMicroseconds(base)), " and ",
                                  FormatTime(SetUpMicroseconds(other)), ", in whole runs of ",
                                  FormatTime(base.run_us), " and ", FormatTime(other.run_us),
                                  ". Those times depend on caches of compiled code or wisdom, so "
                                  "they count as neither a "
                                  "gain nor a loss.")});
  }
  std::erase_if(facts, [](const Fact& it) { return it.text.empty(); });
  return facts;
}

}  // namespace fftprof
