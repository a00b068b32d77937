#include "analysis/loops/dram_use.h"

#include <algorithm>
#include <map>

#include "analysis/model/thresholds.h"

namespace fftprof {
namespace {

DramUse UseOf(const Counted& counted, double time_us, std::optional<double> roof_gbs) {
  DramUse use{.bytes = counted.dram_bytes(),
              .gbs = counted.dram_bytes() / time_us / 1e3,
              .busiest_unit = counted.Busiest(time_us)};
  if (roof_gbs) use.roof_share = use.gbs / *roof_gbs;
  return use;
}

}  // namespace

void JudgeOperation(const Counted& counted, std::optional<double> roof_gbs,
                    StepOperation& operation) {
  // A transform has a verdict of its own, which also knows its algorithm and L2.
  const bool has_verdict = std::ranges::any_of(operation.transforms, &Observation::has_traffic);
  if (!has_verdict && operation.idle_us > operation.gpu_us) operation.bound = Bound::kLatency;
  operation.uncounted = counted.doubt;
  if (counted.doubt) return;
  operation.dram = UseOf(counted, operation.gpu_us, roof_gbs);
  if (std::ranges::any_of(operation.transforms, [](auto* it) { return it->traffic.in_cache; }))
    return;
  operation.bytes = operation.dram->bytes;
  operation.roof_share = operation.dram->roof_share;
  if (roof_gbs && !has_verdict && operation.bound != Bound::kLatency)
    operation.bound = counted.BoundOf(operation.gpu_us, *roof_gbs);
}

void JudgeStep(const Counted& counted, std::optional<double> roof_gbs, ProgramLoop& loop) {
  loop.uncounted = counted.doubt;
  loop.roof_gbs = roof_gbs;
  if (counted.doubt || loop.step_us() <= 0) return;
  loop.dram = UseOf(counted, loop.step_us(), roof_gbs);
  if (!roof_gbs) return;
  loop.bound = counted.BoundOf(loop.step_us(), *roof_gbs);
  if (loop.dram->roof_share >= threshold::kNearRoof) return;
  // Otherwise it is the bound of most of its time. The host's own work has none.
  std::map<Bound, double> times_us;
  for (const StepOperation& it : loop.operations) {
    const bool is_call_overhead = it.kind || it.between_calls;
    times_us[it.bound.value_or(Bound::kUnknown)] += it.gpu_us;
    times_us[it.bound == Bound::kTransfer ? Bound::kTransfer
             : is_call_overhead           ? Bound::kLatency
                                          : Bound::kUnknown] += it.idle_us;
  }
  for (const auto& [bound, time_us] : times_us) {
    if (bound != Bound::kUnknown && 2 * time_us > loop.step_us()) loop.bound = bound;
  }
}

}  // namespace fftprof
