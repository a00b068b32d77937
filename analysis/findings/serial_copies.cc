#include <map>

#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "core/base/text.h"
#include "core/capture/variant.h"

namespace fftprof {
namespace {

// With copies in both directions at once, each took about this much longer on an H100.
constexpr double kDuplexTime = 1.3;

// Whether an upload reads memory that a download writes, so that it may need that result.
bool FeedsBack(const LoopView& view, const CallList& uploads, const CallList& downloads) {
  std::map<uint64_t, int64_t> written;
  for (const size_t i : downloads)
    written[view[i].output] = std::max(written[view[i].output], view[i].bytes);
  return std::ranges::any_of(uploads, [&](size_t i) {
    const auto after = written.lower_bound(view[i].input + view[i].bytes);
    return after != written.begin() &&
           std::prev(after)->first + std::prev(after)->second > view[i].input;
  });
}

MaybeStepFinding SerialCopies(const LoopView& view) {
  // The driver moves pageable memory itself, and cannot overlap that.
  const auto copies = [&](pb::Action::Kind kind) {
    return view.Where([&](size_t i) {
      return view[i].kind() == kind && view[i].bytes >= kLargeCopyBytes &&
             !view[i].action->pageable();
    });
  };
  const CallList uploads = copies(pb::Action::KIND_COPY_TO_DEVICE);
  const CallList downloads = copies(pb::Action::KIND_COPY_TO_HOST);
  StepFinding found{.fix = view.NoFix(), .culprits = uploads};
  Append(downloads, found.culprits);
  if (!view.Recur(found.culprits) || FeedsBack(view, uploads, downloads)) return std::nullopt;
  const ProgramLoop& loop = view.loop();
  const double copies_us = view.PerStep(found.culprits, &StepCall::gpu_us);
  // The account counts only the time in which no transform runs beside a copy.
  if (loop.part_us(StepPart::kCopies) < 0.8 * copies_us) return std::nullopt;
  const double duplex_us = std::min(view.PerStep(uploads, &StepCall::gpu_us),
                                    view.PerStep(downloads, &StepCall::gpu_us));
  const double slowdown = 1 + (kDuplexTime - 1) * duplex_us / std::max(1e-3, copies_us - duplex_us);
  for (const size_t i : found.culprits) found.fix[i] = {.gpu = slowdown, .overlaps = true};
  for (Alteration& call : found.fix) call.waits = false;
  // A host that waits for each result may make the next input from it.
  const CallList waits = view.Where([&](size_t i) { return view[i].awaits.has_value(); });
  found.at_most = !uploads.empty() && !downloads.empty() && waits.size() >= downloads.size();
  found.finding = {
      .evidence = absl::StrCat(
          "Copies of pinned memory take ", FormatTime(copies_us), " of each step and kernels ",
          FormatTime(loop.part_us(StepPart::kFft) + loop.part_us(StepPart::kOtherKernels)),
          ", one after the other. No upload reads memory that a download writes."),
      .remedy = absl::StrCat(
          "If the items are independent, deal them out to three streams, each with buffers of its "
          "own. ",
          InTermsOf{.pytorch = "Use torch.cuda.Stream, and copy with non_blocking=True.",
                    .cupy = "Use cupy.cuda.Stream(non_blocking=True), a plan for each stream, and "
                            "get(blocking=False).",
                    .jax = "In JAX, call jax.device_put for the next item before you wait, and "
                           "copy_to_host_async on each result.",
                    .cufft = "Give each stream its own plan with cufftSetStream, and copy with "
                             "cudaMemcpyAsync."}
              .For(view.framework()))};
  return found;
}

}  // namespace

const Rule kSerialCopies{.code = "serial_copies",
                         .title = "Copies and kernels take turns where they could overlap",
                         .of_step = SerialCopies,
                         .change = pb::Change::KIND_OVERLAP,
                         .shows_in = HasCopies};

}  // namespace fftprof
