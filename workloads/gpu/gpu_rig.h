#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "core/capture/capture.pb.h"
#include "workloads/rig.h"

namespace fftprof {

// Lack of memory, on the device or to pin, is ResourceExhausted.
absl::StatusOr<std::unique_ptr<Rig>> MakeGpuRig(const pb::Variant& variant);

}  // namespace fftprof
