#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include <absl/strings/match.h>

#include "cli/console.h"
#include "core/files.h"
#include "core/status.h"
#include "core/text.h"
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

std::string FormatOf(const Flag& path) {
  for (const char* format : {"html", "md", "json", "csv"}) {
    if (absl::EndsWithIgnoreCase(path.value_or(""), absl::StrCat(".", format))) return format;
  }
  return "text";
}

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

absl::Status EmitMeasured(const Capture& capture, const std::string& format) {
  RETURN_IF_ERROR(Emit(Analysis({capture}), format, std::nullopt));
  if (format != "text") {
    if (capture.run.has_no_gpu_reason()) {
      PrintWarning("This profiles FFTW on the CPU, not a GPU: " + capture.run.no_gpu_reason() +
                   ".");
    }
    std::cerr << "Capture: " << Printable(capture.path) << "\n";
  }
  if (capture.run.settings().counters() == pb::COUNTERS_ON &&
      std::any_of(capture.measurements.begin(), capture.measurements.end(),
                  [](const pb::Measurement& one) { return one.has_counters_unavailable(); })) {
    return Failed("--counters on was given, and there are no counters");
  }
  return absl::OkStatus();
}

}  // namespace fftprof
