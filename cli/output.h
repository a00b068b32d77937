#pragma once

#include <string>

#include <absl/status/status.h>

#include "cli/options.h"
#include "report/analysis.h"

namespace fftprof {

absl::Status PrintResult(const std::string& text);

// Writes the report to `path`, or else to standard output, and its warnings to standard error.
absl::Status Emit(const Analysis& analysis, const std::string& format, const Flag& path);

}  // namespace fftprof
