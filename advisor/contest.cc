#include "advisor/contest.h"

#include <algorithm>

#include "analysis/advice/speedup.h"
#include "analysis/model/thresholds.h"
#include "core/base/status.h"
#include "core/capture/variant.h"

namespace fftprof {
namespace {

constexpr int kFewestRounds = 3;
constexpr int kMostRounds = 150;

bool IsSettled(const pb::Bout& bout) {
  const int rounds = bout.baseline_us_size();
  if (rounds < 10 || rounds % 2 != 0) return false;
  const Interval speedup = SpeedupOf(bout);
  const double width = speedup.high / speedup.low;
  const bool decided =
      speedup.low > threshold::kEvidentGain || speedup.high < threshold::kWorthwhileGain;
  return width < 1.02 || (rounds >= 20 && decided && width < 1.10) || rounds >= kMostRounds;
}

bool IsInDoubt(const pb::Bout& bout) {
  const Interval speedup = SpeedupOf(bout);
  return speedup.low <= threshold::kWorthwhileGain && speedup.high > threshold::kWorthwhileGain;
}

void Omit(const absl::Status& reason, pb::Experiment& experiment) {
  pb::Experiment::Omission omission = pb::Experiment::OMISSION_FAILED;
  if (absl::IsInvalidArgument(reason)) omission = pb::Experiment::OMISSION_UNSUPPORTED;
  if (absl::IsResourceExhausted(reason)) omission = pb::Experiment::OMISSION_MEMORY;
  if (absl::IsDeadlineExceeded(reason)) omission = pb::Experiment::OMISSION_BUDGET;
  // A first bout stands if the second only lacked time or room.
  if (omission == pb::Experiment::OMISSION_FAILED) experiment.clear_bouts();
  if (!experiment.bouts().empty()) return;
  experiment.set_omission(omission);
  if (omission != pb::Experiment::OMISSION_BUDGET) experiment.set_detail(Message(reason));
}

}  // namespace

absl::StatusOr<pb::Reply> Contest::Call(pb::Backend backend, const pb::Request& request,
                                        double end_s) {
  const double left_s = end_s - lab_.now_s();
  if (left_s <= 0) return absl::DeadlineExceededError("");
  absl::StatusOr<pb::Reply> reply = lab_.call(backend, request, left_s);
  if (!reply.ok() && !IsBadInput(reply.status()) && ShareAWorker(backend, baseline_.backend()))
    staged_.reset();
  return reply;
}

absl::StatusOr<pb::Staged> Contest::Stage(Slot slot, const pb::Variant& variant,
                                          double plan_limit_s, double end_s) {
  pb::Request request;
  request.mutable_stage()->set_slot(slot);
  *request.mutable_stage()->mutable_variant() = variant;
  request.mutable_stage()->set_plan_limit_s(plan_limit_s);
  ASSIGN_OR_RETURN(const pb::Reply reply, Call(variant.backend(), request, end_s));
  return reply.staged();
}

absl::Status Contest::StageBaseline(double end_s) {
  staged_.reset();
  ASSIGN_OR_RETURN(staged_, Stage(kBaseline, baseline_, lab_.plan_limit_s, end_s));
  return absl::OkStatus();
}

// A worker that cannot do even this is replaced, which frees the memory as well.
void Contest::Empty(Slot slot, pb::Backend backend) {
  constexpr double kPatienceS = 10;
  pb::Request request;
  request.mutable_stage()->set_slot(slot);
  Call(backend, request, lab_.now_s() + kPatienceS).IgnoreError();
}

absl::Status Contest::Settle(double end_s) {
  RETURN_IF_ERROR(StageBaseline(end_s));
  if (staged_->footprint().has_fftw_plan()) {
    baseline_.set_cpu_threads(staged_->footprint().fftw_plan().threads());
    baseline_.set_effort(staged_->footprint().fftw_plan().effort());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<double>> Contest::TimeAlone(double end_s) {
  pb::Request request;
  request.mutable_turn()->set_slot(kBaseline);
  std::vector<double> turns_us;
  while (staged_ && turns_us.size() < kFewestRounds) {
    ASSIGN_OR_RETURN(const pb::Reply reply, Call(baseline_.backend(), request, end_s));
    turns_us.push_back(reply.turn_us());
  }
  return turns_us;
}

void Contest::Release() {
  if (staged_) Empty(kBaseline, baseline_.backend());
  staged_.reset();
}

// The sides take the lead in turn, so that a steady drift favours neither.
absl::Status Contest::TakeRounds(TimeSlot time, pb::Backend rival, bool restore_input,
                                 pb::Bout& bout) {
  pb::Request request;
  request.mutable_turn()->set_restore_input(restore_input);
  for (int round = 1;; ++round) {
    const double start_s = lab_.now_s();
    for (const Slot slot :
         {round % 2 == 1 ? kBaseline : kCandidate, round % 2 == 1 ? kCandidate : kBaseline}) {
      request.mutable_turn()->set_slot(slot);
      ASSIGN_OR_RETURN(const pb::Reply reply,
                       Call(slot == kBaseline ? baseline_.backend() : rival, request, time.end_s));
      slot == kBaseline ? bout.add_baseline_us(reply.turn_us())
                        : bout.add_candidate_us(reply.turn_us());
      if (slot == kBaseline) baseline_turn_s_ = reply.turn_us() / 1e6;
    }
    const double round_s = lab_.now_s() - start_s;
    if (round < kFewestRounds) {
      if (lab_.now_s() + (kFewestRounds - round) * round_s > time.end_s)
        return absl::DeadlineExceededError("");
    } else if (IsSettled(bout) ||
               lab_.now_s() + round_s >
                   std::max(time.aim_s, IsInDoubt(bout) ? time.undecided_s : 0) ||
               lab_.now_s() + 2 * round_s > time.end_s) {
      return absl::OkStatus();
    }
  }
}

absl::Status Contest::AddBout(TimeSlot time, pb::Experiment& experiment) {
  if (lab_.now_s() + (kFewestRounds + 1) * baseline_turn_s_ > time.end_s)
    return absl::DeadlineExceededError("");
  const pb::Variant& candidate = experiment.candidate();
  // In a second bout the two are set up in the other order, so that each gets other pages.
  const bool swapped = !experiment.bouts().empty();
  if (swapped) Release();
  if (!staged_ && !swapped) RETURN_IF_ERROR(StageBaseline(time.end_s));
  // Where the search for a plan is the change, it gets more time, and is of no use unfinished.
  const bool searches =
      candidate.backend() == baseline_.backend() && candidate.effort() != baseline_.effort();
  ASSIGN_OR_RETURN(
      const pb::Staged rival,
      Stage(kCandidate, candidate, searches ? (time.end_s - lab_.now_s()) / 2 : lab_.plan_limit_s,
            time.end_s));
  absl::Status status = swapped ? StageBaseline(time.end_s) : absl::OkStatus();
  if (searches && rival.footprint().fftw_plan().hit_time_limit())
    status.Update(absl::DeadlineExceededError(""));
  pb::Bout bout;
  if (status.ok()) {
    *experiment.mutable_baseline_footprint() = staged_->footprint();
    *experiment.mutable_candidate_footprint() = rival.footprint();
    // Setting up must not take the time of a short bout's rounds.
    time.aim_s = std::max(time.aim_s, lab_.now_s() + 0.1);
    status = TakeRounds(time, candidate.backend(),
                        staged_->destroys_input() || rival.destroys_input(), bout);
  }
  if (absl::IsCancelled(status)) return status;
  if (staged_ || swapped || !ShareAWorker(candidate.backend(), baseline_.backend()))
    Empty(kCandidate, candidate.backend());
  RETURN_IF_ERROR(status);
  *experiment.add_bouts() = std::move(bout);
  return absl::OkStatus();
}

absl::Status Contest::Run(TimeSlot time, pb::Experiment& experiment) {
  const double start_s = lab_.now_s();
  absl::Status status = AddBout(time, experiment);
  if (status.ok() && NeedsSecondBout(experiment, ProblemOf(baseline_))) {
    time.aim_s += lab_.now_s() - start_s;
    status = AddBout(time, experiment);
  }
  if (absl::IsCancelled(status)) return status;
  if (!status.ok()) Omit(status, experiment);
  return absl::OkStatus();
}

}  // namespace fftprof
