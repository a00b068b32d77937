#include "cli/commands.h"
#include "cli/output.h"
#include "core/status.h"

namespace fftprof {

absl::Status Report(const ReportFlags& flags) {
  if (flags.output && IsCaptureFile(*flags.output)) {
    return BadInput("-o ", *flags.output, " is a capture, and a report must not replace one");
  }
  ASSIGN_OR_RETURN(const std::string format,
                   flags.format.empty() ? FormatOf(flags.output) : flags.format);
  std::vector<Capture> captures;
  for (const std::string& path : flags.captures) {
    ASSIGN_OR_RETURN(captures.emplace_back(), ReadCapture(path));
  }
  return Emit(Analysis(std::move(captures)), format, flags.output);
}

}  // namespace fftprof
