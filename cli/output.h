#pragma once

#include <string>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "cli/options.h"
#include "report/analysis.h"

namespace fftprof {

absl::Status PrintResult(const std::string& text);

// The format that a file's extension implies, else text.
absl::StatusOr<std::string> FormatOf(const Flag& path);

// Refuses a name that suggests that the user expects a report there.
absl::Status CheckCaptureName(const Flag& path);

// Writes the report to `path`, or else to standard output, and its warnings to standard error.
absl::Status Emit(const Analysis& analysis, const std::string& format, const Flag& path);

// The same to standard output, for a capture that was just made. Then fails if it lacks counters
// that were insisted on.
absl::Status EmitMeasured(const Capture& capture, const std::string& format);

}  // namespace fftprof
