#include "cli/output.h"

#include <unistd.h>

#include "cli/console.h"
#include "core/files.h"
#include "core/status.h"
#include "report/render/csv.h"
#include "report/render/json.h"
#include "report/render/text.h"

namespace fftprof {
namespace {

std::string Render(const Analysis& analysis, const std::string& format, TerminalStyle style) {
  if (format == "json") return RenderJson(analysis);
  if (format == "csv") return RenderCsv(analysis);
  return RenderText(analysis, style);
}

}  // namespace

absl::Status PrintResult(const std::string& text) {
  return WithContext("cannot write to standard output", WriteAll(STDOUT_FILENO, text));
}

absl::Status Emit(const Analysis& analysis, const std::string& format, const Flag& path) {
  absl::Status written = path && *path != "-"
                             ? ReplaceFile(*path, Render(analysis, format, {}))
                             : PrintResult(Render(analysis, format, StyleOf(STDOUT_FILENO)));
  // Last, where the eye rests.
  for (const std::string& warning : analysis.warnings()) PrintWarning(warning);
  return written;
}

}  // namespace fftprof
