// Measures subjects and experiments on them, into a capture.
#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "advisor/step.h"
#include "core/capture/capture.pb.h"
#include "core/capture/capture_writer.h"
#include "profiler/worker/worker_process.h"

namespace fftprof {

struct Agenda {
  std::vector<pb::Subject> subjects;
  std::optional<TracedStep> step;  // It takes their place wherever it can run.
  std::optional<pb::Port> port;
};

// The warning for a loop whose step cannot be run.
std::string OnlyTransforms(const std::string& reason);

// The budget in the settings counts from this call, and the subjects share it. An error leaves what
// was finished in the capture. Of several subjects, one that fails is recorded and the others go
// on.
absl::Status RunExperiments(Agenda agenda, pb::Settings settings,
                            const std::vector<std::string>& arguments, const Observer& observer,
                            CaptureWriter& writer);

}  // namespace fftprof
