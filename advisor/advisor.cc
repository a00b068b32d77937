#include "advisor/advisor.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "advisor/investigation.h"
#include "advisor/port_trial.h"
#include "advisor/sizing.h"
#include "analysis/analysis.h"
#include "core/base/status.h"
#include "core/base/stopwatch.h"
#include "core/capture/library.h"
#include "core/capture/names.h"
#include "core/capture/variant.h"
#include "core/problem/spelling.h"
#include "profiler/session/session.h"
#include "profiler/worker/memory_fit.h"
#include "workloads/host/host_info.h"

namespace fftprof {
namespace {

// Without a GPU, what a capture saw is still tried as far as FFTW can; what was asked for by name
// is not bent. Subjects that are then alike count once.
absl::Status AssignBackend(Session& session, const pb::Settings& settings, const Observer& observer,
                           std::vector<pb::Subject>& subjects) {
  const bool on_cpu = !RunsOnGpu(session.backend());
  std::set<std::string> seen;
  std::vector<pb::Subject> kept;
  bool dropped = false;
  for (pb::Subject& subject : subjects) {
    pb::Variant& baseline = *subject.mutable_baseline();
    // What was traced on the CPU is tried there, with its own threads, unless the user says
    // otherwise.
    const BackendLink* traced = baseline.has_backend() && !settings.has_backend()
                                    ? session.link(baseline.backend())
                                    : nullptr;
    if (traced != nullptr && traced->backend() != baseline.backend())
      subject.add_lacks(absl::StrCat(LibraryOf(baseline.backend()).title, " in place of ",
                                     LibraryOf(traced->backend()).title));
    baseline.set_backend(traced != nullptr ? traced->backend() : session.backend());
    if (!LibraryOf(baseline.backend()).searches_for_plans) baseline.clear_effort();
    if (RunsOnGpu(baseline.backend()) || settings.has_cpu_threads()) baseline.clear_cpu_threads();
    if (baseline.cpu_threads() > UsableCpus()) baseline.set_cpu_threads(UsableCpus());
    if (on_cpu && subject.has_capture()) {
      baseline.clear_source();
      baseline.clear_destination();
      baseline.clear_graph();
      baseline.set_problem(Spell(CpuBaselineOf(ProblemOf(baseline))));
      subject.set_problem(Spell(CpuBaselineOf(*ParseProblem(subject.problem()))));
    }
    const bool impossible = on_cpu && baseline.has_source();
    dropped |= impossible;
    if (!impossible && seen.insert(baseline.SerializeAsString()).second) kept.push_back(subject);
  }
  if (kept.empty()) {
    return session.no_gpu_reason().empty()
               ? BadInput("a round trip cannot go with --backend ", Name(session.backend()))
               : Failed("a round trip needs a GPU, but ", session.no_gpu_reason());
  }
  if (dropped) observer.on_warning("Round trips need a GPU, and are left out.");
  subjects = std::move(kept);
  return absl::OkStatus();
}

class Advisor {
 public:
  Advisor(Session& session, const pb::Settings& settings, const Observer& observer,
          const Stopwatch& stopwatch, CaptureWriter& writer)
      : session_(session), settings_(settings), observer_(observer), writer_(writer) {
    lab_.call = [&](pb::Backend backend, const pb::Request& request, double seconds) {
      return session.link(backend)->Call(request, seconds);
    };
    lab_.now_s = [&] { return stopwatch.Seconds(); };
    lab_.plan_limit_s = settings.cpu_plan_limit_s();
  }

  absl::Status Run(const TracedStep& step) {
    pb::Subject subject = step.subject;
    if (settings_.anonymous()) subject.set_capture("");
    RETURN_IF_ERROR(MeasureOnce(subject.baseline(), {}, End()));
    return Experiment(std::move(subject), End(), &step);
  }

  absl::Status Run(std::vector<pb::Subject> subjects) {
    const double end_s = End();
    for (pb::Subject& subject : subjects)
      RETURN_IF_ERROR(Size(subject, end_s / static_cast<double>(subjects.size())));
    absl::Status first_error;
    double measuring_s = 0;  // The longest yet, as a guess at the next.
    for (size_t i = 0; i < subjects.size(); ++i) {
      // However small the budget, an ordinary problem gets its verdict.
      constexpr double kLeastPatienceS = 5;
      const double start_s = lab_.now_s();
      absl::Status status =
          absl::DeadlineExceededError("no time was left for advice on it; raise --budget");
      if (i == 0 || start_s + measuring_s < end_s) {
        status = MeasureOnce(subjects[i].baseline(), subjects,
                             std::max(i == 0 ? kLeastPatienceS : 0, end_s - start_s));
      }
      measuring_s = std::max(measuring_s, lab_.now_s() - start_s);
      // Time is shared only with subjects that would have some left after their measurement.
      const double left_s = end_s - lab_.now_s();
      const double sharers = std::clamp(std::floor(left_s / (2 * measuring_s + 1e-3)), 1.0,
                                        static_cast<double>(subjects.size() - i));
      if (status.ok()) status = Experiment(subjects[i], lab_.now_s() + left_s / sharers);
      if (status.ok()) continue;
      first_error.Update(absl::IsDeadlineExceeded(status) ? BadInput(status.message()) : status);
      if (subjects.size() == 1) break;
      RETURN_IF_ERROR(
          RecordFailure(subjects[i].baseline().backend(), subjects[i].problem(), status, writer_));
    }
    const bool any_whole = std::ranges::any_of(
        writer_.capture().studies, [](const Study& study) { return study.memory.has_value(); });
    return any_whole ? absl::OkStatus() : first_error;
  }

 private:
  // Ending the workers and writing the report take a moment too.
  double End() const { return 0.97 * settings_.advice_budget_s(); }

  absl::Status Size(pb::Subject& subject, double seconds) {
    // Less is not worth the question, even with cuFFT's largest work areas.
    constexpr int64_t kSurelyFitsBytes = int64_t{64} << 20;
    Allowance allowance{seconds,
                        settings_.has_cpu_threads() ? settings_.cpu_threads() : UsableCpus()};
    if (DataBytes(ProblemOf(subject.baseline())) > kSurelyFitsBytes) {
      pb::Request request;
      request.mutable_fit_limit()->set_problem(subject.baseline().problem());
      ASSIGN_OR_RETURN(const pb::Reply reply,
                       session_.link(subject.baseline().backend())->Call(request));
      allowance.largest_batch = reply.record().memory_limit().largest_batch();
    }
    *subject.mutable_baseline() = FitToAllowance(subject.baseline(), allowance);
    return absl::OkStatus();
  }

  // For the verdict, and for how near the roofs the baseline is. One measurement serves all
  // subjects with the same problem.
  absl::Status MeasureOnce(const pb::Variant& baseline, const std::vector<pb::Subject>& subjects,
                           double seconds) {
    if (RunsOnGpu(baseline.backend())) RETURN_IF_ERROR(ScheduleOf(baseline).status());
    if (FindMeasurement(writer_.capture(), baseline) != nullptr) return absl::OkStatus();
    std::set scenarios = {pb::SCENARIO_RESIDENT};
    for (const pb::Subject& subject : subjects) {
      if (subject.baseline().problem() == baseline.problem())
        scenarios.insert(ScenarioOf(subject.baseline()).value_or(pb::SCENARIO_RESIDENT));
    }
    pb::Settings settings = settings_;
    settings.set_cpu_baseline(false);
    if (baseline.has_cpu_threads()) settings.set_cpu_threads(baseline.cpu_threads());
    if (baseline.has_effort() && baseline.effort() == pb::FftwPlan::EFFORT_ESTIMATE)
      settings.set_cpu_plan_limit_s(0);
    settings.clear_scenarios();
    for (const pb::Scenario scenario : scenarios) settings.add_scenarios(scenario);
    absl::Status status =
        session_.MeasureAlone(baseline.backend(), ProblemOf(baseline), settings, seconds, writer_);
    if (!absl::IsDeadlineExceeded(status)) return status;
    return absl::DeadlineExceededError(
        absl::StrCat("measuring ", baseline.problem(),
                     " as it is takes longer than the budget; raise --budget"));
  }

  absl::Status Experiment(pb::Subject subject, double end_s, const TracedStep* step = nullptr) {
    const Analysis analysis({writer_.capture()});
    pb::Variant& baseline = *subject.mutable_baseline();
    const ProblemResult& measured = analysis.ResultOf(analysis.captures()[0], baseline);
    if (!measured.on_gpu()) {
      const pb::FftwPlan& plan = measured.measurement->fftw_plan();
      if (plan.has_effort() && !baseline.has_effort()) baseline.set_effort(plan.effort());
      // The calls of a loop are smaller, and have a fastest thread count of their own.
      if (!baseline.has_cpu_threads() &&
          (settings_.has_cpu_threads() || !baseline.has_batch_per_call()))
        baseline.set_cpu_threads(plan.threads());
    }
    return Investigate(
        std::move(subject), measured, lab_, end_s,
        {[&](pb::Record record) { return writer_.Append(std::move(record)); }, observer_.on_step},
        analysis.advice(), step);
  }

  Session& session_;
  const pb::Settings& settings_;
  const Observer& observer_;
  CaptureWriter& writer_;
  Lab lab_;
};

}  // namespace

std::string OnlyTransforms(const std::string& reason) {
  return absl::StrCat("The experiments cover single transforms and not the whole loop, as ", reason,
                      ".");
}

absl::Status RunExperiments(Agenda agenda, pb::Settings settings,
                            const std::vector<std::string>& arguments, const Observer& observer,
                            CaptureWriter& writer) {
  const Stopwatch stopwatch;
  std::vector<pb::Subject> subjects = std::move(agenda.subjects);
  const std::optional<TracedStep>& step = agenda.step;
  // FFTW plans for each candidate, and they may be twenty.
  settings.set_cpu_plan_limit_s(
      std::min(settings.cpu_plan_limit_s(), settings.advice_budget_s() / 20));
  // Counters take a second or so to start.
  if (settings.advice_budget_s() < 5 && settings.counters() == pb::COUNTERS_AUTO)
    settings.set_counters(pb::COUNTERS_OFF);
  if (settings.anonymous()) {
    for (pb::Subject& subject : subjects) {
      if (subject.has_capture()) subject.set_capture("");
    }
  }
  ASSIGN_OR_RETURN(Session session, Session::Open(settings, observer));
  RETURN_IF_ERROR(AssignBackend(session, settings, observer, subjects));
  for (pb::Record& record : session.Header(arguments))
    RETURN_IF_ERROR(writer.Append(std::move(record)));
  if (agenda.port && RunsOnGpu(session.backend()))
    RETURN_IF_ERROR(MeasurePort(*agenda.port, settings, session, writer));
  Advisor advisor(session, settings, observer, stopwatch, writer);
  if (step && session.backend() == step->subject.baseline().backend()) {
    absl::Status status = advisor.Run(*step);
    if (status.ok() || absl::IsCancelled(status) || !writer.capture().studies.empty())
      return status;
    observer.on_warning(OnlyTransforms(absl::IsDeadlineExceeded(status)
                                           ? "its replica needs a larger --budget"
                                           : Message(status)));
  }
  return advisor.Run(std::move(subjects));
}

}  // namespace fftprof
