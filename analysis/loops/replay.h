// Replays steps on paper, to estimate what they would take after a fix.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/model/observation.h"

namespace fftprof {

inline bool IsHostCopy(pb::Action::Kind kind) {
  return kind == pb::Action::KIND_COPY_TO_DEVICE || kind == pb::Action::KIND_COPY_TO_HOST;
}

// A call with its work, without the tracer's cost and without the time for which it was held up.
// Each transform, kernel or copy of a graph is one of these, and takes no time on the host.
struct StepCall {
  const pb::Action* action = nullptr;  // Of its work, if that tells more.
  const Observation* transform = nullptr;
  uint32_t call_action = 0;  // As Program.checks refers to it.
  int step = 0;
  double gap_us = 0;   // On the host, before it.
  double call_us = 0;  // On the host, up to its wait.
  double wake_us = 0;  // After its wait.
  double gpu_us = 0;   // Or that of a transform on the CPU.
  int launches = 1;
  uint32_t stream = 0;  // Numbered from 0, like the next.
  uint32_t engine = 0;  // A GPU's kernels share one, and each direction of copies has its own.
  int64_t bytes = 0;
  uint64_t input = 0;
  uint64_t output = 0;
  // The host waits for all work up to that of the call so many before this one.
  std::optional<uint32_t> awaits;
  bool is_fft_kernel = false;  // Of no transform that the tracer saw.
  // Of a single kernel, or a copy or fill within the GPU, where counters show them.
  std::optional<double> dram_bytes;
  std::optional<Bound> bound;

  pb::Action::Kind kind() const { return action->kind(); }
  bool on_cpu() const { return transform != nullptr && !transform->on_gpu(); }
  bool is_host_copy() const { return IsHostCopy(kind()); }
};

// Runs of consecutive steps of one thread, from all through a loop.
struct StepSample {
  std::vector<StepCall> calls;
  int steps = 0;
};

// What a fix does to one call. The numbers are factors.
struct Alteration {
  double gap = 1;
  double call = 1;
  double gpu = 1;
  bool waits = true;
  bool overlaps = false;   // Its work no longer waits for the rest of its stream.
  bool joins = false;      // Its work becomes part of an earlier call's.
  bool from_real = false;  // Its transform becomes one of real input.

  bool operator==(const Alteration&) const = default;
};

// One for each call of a sample.
using Fix = std::vector<Alteration>;

Fix Both(Fix fix, const Fix& other);

// The time of the sample's steps, once the host and the GPU have settled into their pace.
double ReplayMicroseconds(const StepSample& sample, const Fix& fix);

}  // namespace fftprof
