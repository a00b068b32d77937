// A bounded number of the counters' samples, from the times that the kept windows cover.
#pragma once

#include <utility>
#include <vector>

#include "profiler/collector/sequences.h"

namespace fftprof::collector {

class KeptBursts {
 public:
  // Its start is on the monotonic clock.
  void Add(int gpu, pb::Burst burst, const Sequences& sequences);
  void Finish(const Sequences& sequences, int64_t origin_ns, pb::Program& program) const;

 private:
  std::vector<std::pair<int, pb::Burst>> bursts_;
  size_t samples_ = 0;
};

}  // namespace fftprof::collector
