#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <utility>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"
#include "core/base/status.h"
#include "profiler/collector/child.h"
#include "profiler/collector/collect.h"
#include "profiler/session/session.h"

namespace fftprof {

absl::Status Trace(const TraceFlags& flags, const std::vector<std::string>& arguments) {
  if (flags.command.empty())
    return BadInput("trace needs a command, as in `fftprof trace -- python train.py`");
  ASSIGN_OR_RETURN(const std::optional<pb::Selection> selection, SelectionFrom(flags.part));
  collector::ReserveClosedStreams();
  ASSIGN_OR_RETURN(const Flag output, CaptureName(flags.output));
  ASSIGN_OR_RETURN(const std::unique_ptr<CaptureWriter> writer, OpenCapture(output, "trace"));
  pb::Settings settings;
  settings.set_counters(CounterModeOf(flags.counters));
  settings.set_anonymous(flags.anonymous);
  settings.set_recalibrate(flags.recalibrate);
  const pb::Run run = DescribeRun(settings, arguments);
  const auto show = [&](bool saved) {
    std::signal(SIGPIPE, SIG_IGN);
    std::vector<Capture> captures;
    captures.push_back(AsShown(*writer, saved));
    const Analysis analysis(std::move(captures));
    std::cerr << "\n";
    PrintWarnings(analysis.warnings());
    std::cerr << RenderText(analysis, StyleOf(STDERR_FILENO), flags.details);
  };
  ASSIGN_OR_RETURN(
      collector::Collected collected,
      collector::Collect(flags.command, run, selection, !flags.no_data_checks, *writer, show));

  std::signal(SIGPIPE, SIG_IGN);
  // A report that was given while the program ran is repeated only if it may have lacked the
  // roofs or the trial of plans.
  const bool was_shown = collected.program.selection().ended() && writer->can_rewrite() &&
                         !collected.program.has_cpu() &&
                         std::ranges::all_of(collected.program.gpus(),
                                             [](auto& it) { return it.roofs().has_tracing(); });
  const absl::Status written = collector::CompleteCapture(
      run, collected.program, collected.wait_status == 0, Progress().observer(), *writer);
  // The writer has it too, and it may be large.
  collected.program = pb::Program();
  if (!was_shown) show(written.ok());
  // A program's own failure says more than fftprof's.
  if (!written.ok() && collected.wait_status == 0) return Failed(written.message());
  if (!written.ok()) PrintError(Message(written));
  if (written.ok() && writer->final_path() != writer->capture().path)
    PrintWarning("The program failed, so the earlier " + writer->final_path() + " is kept.");
  if (collected.wait_status == 0) RETURN_IF_ERROR(CheckCounters(writer->capture()));
  collector::EndLike(collected.wait_status);
}

}  // namespace fftprof
