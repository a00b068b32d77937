#include "analysis/counted/counted.h"

#include <algorithm>

#include "analysis/model/thresholds.h"

namespace fftprof {

const char* Name(Uncounted why) {
  return std::array{"not_sampled", "too_short", "overlapped", "unclear", "shared"}.at(
      static_cast<size_t>(why));
}

BusiestUnit Counted::Busiest(double time_us) const {
  constexpr std::array kUnits = {kIssueUnit, kL1Unit, kFp64Unit, "the tensor cores"};
  const auto* const busiest = std::max_element(amounts.begin() + kIssueNs, amounts.end());
  return {kUnits.at(busiest - &amounts[kIssueNs]), std::min(1.0, *busiest / 1e3 / time_us)};
}

// By the thresholds of a transform's verdict.
Bound Counted::BoundOf(double time_us, double roof_gbs) const {
  const double share = dram_bytes() / time_us / 1e3 / roof_gbs;
  if (share > threshold::kAboveRoof) return Bound::kUnknown;
  if (share < threshold::kNearRoof && Busiest(time_us).share >= std::max(threshold::kBusy, share))
    return Bound::kCompute;
  return share >= threshold::kBusy ? Bound::kMemoryBandwidth : Bound::kUnknown;
}

pb::Counters Counted::AsCounters(double time_us) const {
  pb::Counters counters;
  counters.set_dram_read_bytes(amounts[kReadBytes]);
  counters.set_dram_write_bytes(amounts[kWriteBytes]);
  counters.set_range_ns(time_us * 1e3);
  const double percent = 100 / counters.range_ns();
  counters.set_issue_percent(amounts[kIssueNs] * percent);
  counters.set_l1_percent(amounts[kL1Ns] * percent);
  counters.set_fp64_percent(amounts[kFp64Ns] * percent);
  return counters;
}

}  // namespace fftprof
