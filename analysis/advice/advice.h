// What analysis makes of the experiments on one subject. Pointers lead into its capture.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/measured/result.h"
#include "analysis/remedies/remedies.h"
#include "core/capture/capture.h"
#include "core/statistics/significance.h"

namespace fftprof {

// In the order of reports.
enum class Ruling {
  kRecommended,
  kOutdone,    // It helps, but a like change or one of its own parts is as good.
  kOverLimit,  // It helps, but needs more than the memory limit.
  kFits,       // The largest batch within the limit, which is run to show that it does.
  kUnclear,
  kNoGain,
  kSlower,
  kFailed,
  kNotRun,
};

// `no_gain`, as in CSV and JSON.
const char* Name(Ruling ruling);

// An experiment and what came of it.
struct Trial : Attempt {
  Effect effect = Effect::kSame;
  Ruling ruling = Ruling::kNotRun;
  int rank = 0;  // From 1, if it is recommended.

  bool goes_too_far = false;  // It is outdone by a milder change that is nearly as fast.

  // These need a bout.
  std::optional<Interval> speedup;     // For each transform.
  std::optional<double> loop_speedup;  // Of the traced loop, if the subject is its step.
  int rounds = 0;
  int64_t extra_bytes = 0;  // Where the baseline runs. Negative is a saving.
  int64_t extra_pinned_bytes = 0;

  // Of a combination: what the speed-ups of its parts multiply to, if all were measured alone.
  std::optional<double> product_of_parts;

  bool is_combination() const { return record->changes_size() > 1; }
  const pb::Change& change() const { return record->changes(0); }
  const Remedy& remedy() const { return RemedyOf(change().kind()); }
  bool is(pb::Change::Kind kind) const { return !is_combination() && change().kind() == kind; }
  // Whether FFTW had to settle for an estimated plan.
  bool lacks_plan_time() const {
    return record->candidate_footprint().fftw_plan().hit_time_limit();
  }
  // `size`, or `size+real`.
  std::string name() const;
};

struct Advice {
  const Study* study = nullptr;
  const ProblemResult* measured = nullptr;
  Problem asked;
  Problem problem;  // The baseline's.
  // The measured scenario that is the baseline. Without one, the verdict is the resident one.
  std::optional<pb::Scenario> scenario;
  const Verdict* verdict = nullptr;
  std::optional<double> baseline_us;
  // By ruling. Recommended ones are by effect, with the lossy ones last, and then by speed-up.
  std::vector<Trial> trials;

  // Nothing that keeps the result helps, and that was settled for all that could.
  bool at_limit = false;
  double most_possible = 1;  // The highest end of the intervals of those.
  int unsettled = 0;  // Experiments that keep the result, and were unclear or could not be run.

  const pb::Variant& baseline() const { return study->subject.baseline(); }
  bool is_traced() const { return study->subject.has_traced_calls(); }
  // The first that is recommended with that effect, or null.
  const Trial* Best(Effect effect) const;
  // `can_gain`, `at_limit` or `unsettled`, by the changes that keep the result.
  const char* status() const;

  // Null unless the subject is a step. The rest of these need one.
  const pb::Subject::Step* step() const {
    return study->subject.has_step() ? &study->subject.step() : nullptr;
  }
  bool matches_trace() const;
  // Whether nothing at all is left to gain in it.
  bool step_is_at_limit() const;
  // As status(), but by all changes.
  const char* step_status() const;
};

// `measured` is of the baseline's problem.
Advice Advise(const Study& study, const ProblemResult& measured);

// Whether `better` is faster beyond the noise of both, and by enough to matter.
bool Beats(const Interval& better, const Interval& worse);

std::vector<std::string> WarningsAbout(const Advice& advice);

}  // namespace fftprof
