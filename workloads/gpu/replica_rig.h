#pragma once

#include <memory>

#include "workloads/rig.h"

namespace fftprof {

// For a variant with a replica. A run gives the time of one step. Its data means nothing, so the
// output of each plan is checked once, as it is made.
absl::StatusOr<std::unique_ptr<Rig>> MakeReplicaRig(const pb::Variant& variant, const pb::Gpu& gpu);

}  // namespace fftprof
