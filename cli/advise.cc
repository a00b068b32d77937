#include <filesystem>

#include "advisor/advisor.h"
#include "advisor/subjects.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"
#include "core/base/status.h"
#include "core/capture/names.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

absl::StatusOr<Agenda> AgendaOfCapture(const AdviseFlags& flags,
                                       const std::vector<pb::Scenario>& scenarios,
                                       double budget_s) {
  const std::string& path = *flags.subject;
  if (flags.names_transform) {
    return BadInput("flags such as --size and --batch cannot go with a capture; ",
                    "give one of its problems in place of ", path);
  }
  if (std::error_code error;
      flags.output && std::filesystem::equivalent(path, *flags.output, error))
    return BadInput("-o ", path, " is the capture to advise on, and advice must not replace it");
  ASSIGN_OR_RETURN(std::vector<Capture> captures, ReadCaptures({path}));
  if (!captures[0].complete)
    PrintWarning(path + " is truncated, so it may lack costlier transforms.");
  const Analysis analysis(std::move(captures));
  Agenda agenda;
  ASSIGN_OR_RETURN(agenda.subjects, SubjectsOf(analysis, scenarios));
  if (analysis.traces().empty()) return agenda;
  const TraceResult& trace = analysis.traces()[0];
  if (trace.program->has_cpu()) agenda.port = PortOf(trace);
  const ProgramLoop* loop = trace.main_loop();
  if (!scenarios.empty() || loop == nullptr || loop->part_us(StepPart::kFft) == 0) return agenda;
  // A few experiments take that many steps.
  constexpr double kStepsOfABudget = 40;
  absl::StatusOr<TracedStep> step = StepOf(trace, *loop, budget_s * 1e6 / kStepsOfABudget);
  if (!step.ok()) {
    PrintWarning(OnlyTransforms(Message(step.status())));
    return agenda;
  }
  step->subject.set_capture(path);
  agenda.step = *std::move(step);
  return agenda;
}

absl::StatusOr<Agenda> AgendaFrom(const AdviseFlags& flags, double budget_s) {
  std::vector<pb::Scenario> scenarios;
  if (!flags.measure.scenarios.empty()) {
    ASSIGN_OR_RETURN(scenarios, ParseScenarios(flags.measure.scenarios));
  }
  if (flags.subject && IsPath(*flags.subject)) return AgendaOfCapture(flags, scenarios, budget_s);
  ProblemSpec spec;
  if (flags.subject) {
    ASSIGN_OR_RETURN(spec, ProblemInPlaceOfFile(*flags.subject));
  }
  ASSIGN_OR_RETURN(const Problem problem, ProblemFrom(flags.transform, spec));
  if (scenarios.empty()) scenarios.push_back(pb::SCENARIO_RESIDENT);
  std::vector<pb::Subject> subjects;
  subjects.reserve(scenarios.size());
  for (const pb::Scenario scenario : scenarios) subjects.push_back(SubjectOf(problem, scenario));
  return Agenda{subjects};
}

}  // namespace

absl::Status GiveAdvice(AdviseFlags flags, const std::vector<std::string>& arguments) {
  MeasureFlags measure = flags.measure;
  measure.scenarios = Name(pb::SCENARIO_RESIDENT);
  ASSIGN_OR_RETURN(pb::Settings settings, SettingsFrom(measure));
  RETURN_IF_ERROR(AddBudget(flags.budget, settings));
  ASSIGN_OR_RETURN(flags.output, CaptureName(flags.output));
  ASSIGN_OR_RETURN(const Agenda agenda, AgendaFrom(flags, settings.advice_budget_s()));
  ASSIGN_OR_RETURN(const std::unique_ptr<CaptureWriter> writer,
                   OpenCapture(flags.output, "advice-" + agenda.subjects[0].problem()));
  const auto work = [&] {
    Progress progress;
    return RunExperiments(agenda, settings, arguments, progress.observer(), *writer);
  };
  return Conclude(work(), *writer, flags.format);
}

}  // namespace fftprof
