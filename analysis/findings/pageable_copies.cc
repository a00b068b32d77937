#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "core/base/text.h"
#include "core/capture/variant.h"
namespace fftprof {
namespace {

std::string HowToPin(const Observation& observation) {
  if (observation.origin != Origin::kProgram)
    return "Pin the input and the results, with cudaHostRegister or pin_memory.";
  return InTermsOf{
      .pytorch = "Make the host's tensors once with pin_memory=True, and fill them with copy_().",
      .cupy =
          "Make the host's arrays once with cupyx.empty_pinned, and copy with set() and "
          "get(out=...).",
      .jax =
          "Keep the host's arrays in pinned memory, with jax.device_put and a sharding whose "
          "memory_kind is \"pinned_host\".",
      .cufft =
          "Allocate the host's buffers once with cudaMallocHost, or pin them with "
          "cudaHostRegister."}
      .For(observation.framework);
}

MaybeFinding PageableCopies(const Observation& observation) {
  const HostCopies& copies = observation.copies;
  // An integrated GPU needs no copies at all.
  if (copies.saved_by_pinning_us() == 0 || observation.gpu->integrated()) return std::nullopt;
  const auto rate = [&](double time_us) {
    return FormatBandwidth(copies.pageable_bytes / time_us / 1e3);
  };
  return Finding{.evidence = absl::StrCat(
                     FormatBytes(copies.pageable_bytes), " of pageable memory were copied at ",
                     rate(copies.pageable_us),
                     When(copies.knows_pinned_rate && copies.if_pinned_us > 0,
                          absl::StrCat(", where pinned memory ",
                                       copies.pinned_was_timed ? "reaches " : "would reach ",
                                       rate(copies.if_pinned_us))),
                     "."),
                 .remedy = HowToPin(observation),
                 .time_us = copies.saved_by_pinning_us(),
                 .modelled = !copies.pinned_was_timed,
                 .scenarios = {pb::SCENARIO_ROUND_TRIP}};
}

MaybeStepFinding Pin(const Rule& /*rule*/, const TraceFinding& found, const LoopView& view) {
  const pb::Roofs* roofs = found.transforms[0]->roofs;
  StepFinding mended{found.finding, view.NoFix(), view.Where([&](size_t i) {
                       return view[i].is_host_copy() && view[i].action->pageable() &&
                              view[i].gpu_us > 0 && view[i].bytes >= kLargeCopyBytes;
                     })};
  if (mended.culprits.empty()) return std::nullopt;
  mended.at_most = roofs == nullptr || !roofs->has_pinned();
  for (const size_t i : mended.culprits) {
    mended.fix[i] = {.call = 0, .gpu = 1e-3};
    if (mended.at_most) continue;
    const double rate_gbs = view[i].kind() == pb::Action::KIND_COPY_TO_HOST
                                ? roofs->pinned().to_host_gbs()
                                : roofs->pinned().to_device_gbs();
    mended.fix[i].gpu =
        std::min(1.0, static_cast<double>(view[i].bytes) / rate_gbs / 1e3 / view[i].gpu_us);
  }
  return mended;
}

}  // namespace

const Rule kPageableCopies{.code = "pageable_copies",
                           .title = "Copies use pageable memory",
                           .of_calls = PageableCopies,
                           .mend = Pin,
                           .change = pb::Change::KIND_PINNED,
                           .shows_in = HasCopies};

}  // namespace fftprof
