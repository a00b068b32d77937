// Runs a command under the tracer, and keeps its capture up to date while it runs.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "core/capture_writer.h"

namespace fftprof::collector {

struct Collected {
  pb::Program program;  // Without roofs.
  int wait_status = 0;
};

// Fails only if the command was not started.
absl::StatusOr<Collected> Collect(const std::vector<std::string>& command, const pb::Run& run,
                                  CaptureWriter& writer);

// In place of what the capture holds. For an anonymous run, without what identifies it.
absl::Status WriteProgram(const pb::Run& run, pb::Program program, CaptureWriter& writer);

}  // namespace fftprof::collector
