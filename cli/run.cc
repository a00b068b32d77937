#include <iostream>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"
#include "core/spelling.h"
#include "core/status.h"
#include "core/text.h"
#include "profiler/session.h"

namespace fftprof {
namespace {

absl::Status Measure(const Problem& problem, const pb::Settings& settings,
                     const std::vector<std::string>& arguments, CaptureWriter& writer) {
  Progress progress;
  ASSIGN_OR_RETURN(Session session, Session::Open(settings, progress.observer()));
  for (pb::Record& record : session.Header(arguments))
    RETURN_IF_ERROR(writer.Append(std::move(record)));
  RETURN_IF_ERROR(session.Measure(problem, writer));
  return writer.Finish();
}

// What was asked for and could not be had, though there is a result to show.
absl::Status Shortfall(const Capture& capture) {
  if (!capture.failures.empty())
    return Failed("a part failed: ", capture.failures.front().reason());
  if (capture.run.settings().counters() == pb::COUNTERS_ON &&
      !capture.measurements.front().has_counters()) {
    return Failed("--counters on was given, and there are no counters");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Run(const RunFlags& flags, const std::vector<std::string>& arguments) {
  ProblemSpec spec;
  if (flags.problem) {
    ASSIGN_OR_RETURN(spec, ParseProblemSpec(*flags.problem));
  }
  ASSIGN_OR_RETURN(const Problem problem, ProblemFrom(flags.transform, spec));
  ASSIGN_OR_RETURN(const pb::Settings settings, SettingsFrom(flags.measure));
  ASSIGN_OR_RETURN(const std::unique_ptr<CaptureWriter> writer,
                   flags.output ? CaptureWriter::Create(*flags.output)
                                : CaptureWriter::CreateFresh(Spell(problem)));
  const Capture& capture = writer->capture();
  if (const absl::Status measured = Measure(problem, settings, arguments, *writer);
      !measured.ok()) {
    if (capture.measurements.empty()) return measured;
    return {measured.code(),
            absl::StrCat(measured.message(), "; what was finished is in ", capture.path)};
  }
  RETURN_IF_ERROR(Emit(Analysis({capture}), flags.format, std::nullopt));
  if (flags.format != "text") {
    if (capture.run.has_no_gpu_reason()) {
      PrintWarning("This profiles FFTW on the CPU, not a GPU: " + capture.run.no_gpu_reason() +
                   ".");
    }
    std::cerr << "Capture: " << Printable(capture.path) << "\n";
  }
  return Shortfall(capture);
}

}  // namespace fftprof
