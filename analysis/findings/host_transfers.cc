#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "core/base/text.h"
#include "core/capture/variant.h"
namespace fftprof {
namespace {

const char* HowToAvoidCopies(const pb::Gpu& gpu) {
  if (gpu.integrated()) {
    return "Allocate the data with cudaMallocManaged or cudaHostAlloc, which both processors can "
           "use, and leave the copies out.";
  }
  return gpu.coherent() ? "Keep the data on the GPU between steps, or give cuFFT the host's "
                          "pointers and leave the copies out."
                        : "Keep the data on the GPU between steps.";
}

// What remains of the copies after pinning.
MaybeFinding HostTransfers(const Observation& observation) {
  const HostCopies& copies = observation.copies;
  if (!copies.are_the_bound || copies.time_us <= 0) return std::nullopt;
  const bool pins = !observation.gpu->integrated();
  const double left_us = copies.time_us - (pins ? copies.saved_by_pinning_us() : 0);
  const bool modelled = left_us < copies.time_us && !copies.pinned_was_timed;
  return Finding{.evidence = absl::StrCat(
                     modelled || (pins && copies.pinned_was_timed) ? "Even pinned, the" : "The",
                     " copies ", When(modelled, "would "), "take ",
                     FormatRatio(left_us / observation.calls / observation.resident.kernel_us),
                     " as long as the kernels."),
                 .remedy = HowToAvoidCopies(*observation.gpu),
                 .time_us = left_us,
                 .modelled = modelled,
                 .scenarios = {pb::SCENARIO_ROUND_TRIP, pb::SCENARIO_ROUND_TRIP_PINNED}};
}

MaybeStepFinding KeepOnGpu(const Rule& /*rule*/, const TraceFinding& found, const LoopView& view) {
  if (std::ranges::none_of(view.loop().sample.calls, &StepCall::is_host_copy)) return std::nullopt;
  StepFinding mended{found.finding, view.NoFix(),
                     view.Where([&](size_t i) { return view[i].is_host_copy(); })};
  for (const size_t i : mended.culprits) view.Remove(i, mended.fix);
  mended.at_most = true;
  return mended;
}

}  // namespace

const Rule kHostTransfers{.code = "host_transfers",
                          .title = "The data is copied to the GPU and back for each transform",
                          .of_calls = HostTransfers,
                          .mend = KeepOnGpu,
                          .change = pb::Change::KIND_KEEP_ON_DEVICE,
                          .shows_in = HasCopies};

}  // namespace fftprof
