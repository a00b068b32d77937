#include "profiler/gpu/bursts.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fftprof {

std::vector<pb::Burst> BurstsOf(const std::vector<PmSample>& samples, int64_t offset_ns) {
  constexpr int64_t kLongestSampleNs = 2'000'000;
  constexpr double kMostPercent = 100;
  std::vector<pb::Burst> bursts;
  int64_t end_ns = INT64_MIN;
  for (const auto& [start_ns, sample_end_ns, counts] : samples) {
    const int64_t duration_ns = sample_end_ns - start_ns;
    if (!counts.has_dram() || duration_ns <= 0 || duration_ns > kLongestSampleNs) continue;
    if (std::exchange(end_ns, sample_end_ns) != start_ns)
      bursts.emplace_back().set_start_ns(start_ns + offset_ns);
    pb::Burst& burst = bursts.back();
    burst.add_duration_ns(duration_ns);
    burst.add_dram_read_bytes(std::llround(counts.dram_read_bytes));
    burst.add_dram_write_bytes(std::llround(counts.dram_write_bytes));
    for (const auto& [percent, column] :
         {std::pair(counts.issue_percent, burst.mutable_issue_percent()),
          {counts.l1_percent, burst.mutable_l1_percent()},
          {counts.fp64_percent, burst.mutable_fp64_percent()},
          {counts.tensor_percent, burst.mutable_tensor_percent()}}) {
      if (percent < 0 && column->empty()) continue;
      while (column->size() < burst.duration_ns_size() - 1) column->Add(0);
      column->Add(std::lround(std::clamp(percent, 0.0, kMostPercent)));
    }
  }
  return bursts;
}

}  // namespace fftprof
