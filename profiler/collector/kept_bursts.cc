#include "profiler/collector/kept_bursts.h"

#include <algorithm>
#include <numeric>

#include "profiler/collector/limits.h"

namespace fftprof::collector {
namespace {

bool Touches(const pb::Burst& burst, const std::vector<Span>& spans) {
  const int64_t end_ns =
      std::accumulate(burst.duration_ns().begin(), burst.duration_ns().end(), burst.start_ns());
  return std::ranges::any_of(
      spans, [&](Span it) { return it.start_ns < end_ns && burst.start_ns() < it.end_ns; });
}

}  // namespace

// When there are too many, those outside the windows go, and then every second one.
void KeptBursts::Add(int gpu, pb::Burst burst, const Sequences& sequences) {
  const auto drop = [&](auto goes) {
    std::erase_if(bursts_, [&](const auto& it) { return goes(it.second); });
    samples_ = 0;
    for (const auto& it : bursts_) samples_ += it.second.duration_ns_size();
  };
  if (samples_ > limit::kKeptSamples) {
    drop([spans = sequences.Spans()](const pb::Burst& it) { return !Touches(it, spans); });
    if (bool goes = true; 4 * samples_ > 3 * limit::kKeptSamples)
      drop([&](const pb::Burst& /*it*/) { return goes = !goes; });
  }
  samples_ += burst.duration_ns_size();
  bursts_.emplace_back(gpu, std::move(burst));
}

void KeptBursts::Finish(const Sequences& sequences, int64_t origin_ns, pb::Program& program) const {
  const std::vector<Span> spans = sequences.Spans();
  for (const auto& [gpu, burst] : bursts_) {
    if (!Touches(burst, spans)) continue;
    (*program.mutable_gpus(gpu)->add_bursts() = burst).set_start_ns(burst.start_ns() - origin_ns);
  }
}

}  // namespace fftprof::collector
