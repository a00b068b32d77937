#pragma once

#include <absl/status/status.h>
#include <cupti_result.h>

#include "core/capture.pb.h"

namespace fftprof {

// The code tells the kinds of refusal apart: PermissionDenied, Unavailable (counters busy),
// AlreadyExists (another profiler), Unimplemented (not on this GPU).
absl::Status CuptiStatus(CUptiResult result, const char* call);

// The cause and the remedy of such a status, in the user's terms.
pb::Unavailable ExplainCupti(const absl::Status& status);

}  // namespace fftprof
