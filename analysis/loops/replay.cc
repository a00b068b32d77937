#include "analysis/loops/replay.h"

#include <algorithm>

namespace fftprof {
namespace {

// From the end of one kernel to the start of a queued one, and from a launch to its start.
constexpr double kQueuedGapUs = 1.2;
constexpr double kLaunchLatencyUs = 2;
// The first round fills the queue, and the others are timed.
constexpr int kTimedRounds = 2;

}  // namespace

Fix Both(Fix fix, const Fix& other) {
  for (size_t i = 0; i < fix.size(); ++i) {
    fix[i] = {fix[i].gap * other[i].gap,
              fix[i].call * other[i].call,
              fix[i].gpu * other[i].gpu,
              fix[i].waits && other[i].waits,
              fix[i].overlaps || other[i].overlaps,
              fix[i].joins || other[i].joins,
              fix[i].from_real || other[i].from_real};
  }
  return fix;
}

double ReplayMicroseconds(const StepSample& sample, const Fix& fix) {
  const std::vector<StepCall>& calls = sample.calls;
  // When each is free again.
  std::vector<double> streams_us(calls.size());
  std::vector<double> engines_us(calls.size());
  std::vector<double> done_us = {0};  // All work up to each call.
  double host_us = 0;
  double start_us = 0;
  for (int round = 0; round <= kTimedRounds; ++round) {
    if (round == 1) start_us = std::max(host_us, done_us.back());
    for (size_t i = 0; i < calls.size(); ++i) {
      const StepCall& call = calls[i];
      const Alteration& altered = fix[i];
      const double call_us = call.call_us * altered.call;
      const double gpu_us = call.gpu_us * altered.gpu;
      host_us += call.gap_us * altered.gap + call_us;
      double end_us = 0;
      if (call.on_cpu()) {
        host_us += gpu_us;
      } else if (gpu_us > 0) {
        const double free_us =
            std::max(engines_us[call.engine], altered.overlaps ? 0 : streams_us[call.stream]);
        // Its first kernel may run while the others are launched.
        const double head_start_us =
            std::min(call_us, gpu_us) * (call.launches - 1) / call.launches;
        end_us = gpu_us + std::max(free_us + kQueuedGapUs * std::min(1.0, altered.gpu),
                                   host_us + kLaunchLatencyUs - head_start_us);
        engines_us[call.engine] = end_us;
        if (!altered.overlaps) streams_us[call.stream] = end_us;
      }
      done_us.push_back(std::max(done_us.back(), end_us));
      if (!call.awaits || !altered.waits) continue;
      host_us = std::max(host_us, done_us[done_us.size() - 1 - *call.awaits]) +
                call.wake_us * altered.call;
    }
  }
  return (std::max(host_us, done_us.back()) - start_us) / kTimedRounds;
}

}  // namespace fftprof
