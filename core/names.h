// The names that flags, CSV and JSON use for the capture's enumerations.
#pragma once

#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "core/capture.pb.h"

namespace fftprof {

const char* Name(pb::Backend backend);
const char* Name(pb::Scenario scenario);
const char* Name(pb::CounterMode mode);

// Reads a comma-separated list. The result has no repeats and is in the order of reports.
absl::StatusOr<std::vector<pb::Scenario>> ParseScenarios(absl::string_view list);

// The release of fftprof.
const char* Version();

}  // namespace fftprof
