#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// A value that is read back, and not the result of the step.
bool IsReadBack(const StepCall& call) {
  return call.kind() == pb::Action::KIND_COPY_TO_HOST && call.bytes < kLargeCopyBytes;
}

MaybeStepFinding HostWait(const LoopView& view) {
  // A wait for a large copy is needed for as long as the copy is.
  const auto is_large_copy = [&](size_t i) {
    return view[i].is_host_copy() && view[i].bytes >= kLargeCopyBytes;
  };
  const auto is_wait = [&](size_t i) {
    const bool may_wait =
        view[i].kind() == pb::Action::KIND_WAIT || (view[i].is_host_copy() && !is_large_copy(i));
    return may_wait && view[i].awaits && !is_large_copy((i + view.size() - 1) % view.size());
  };
  const CallList waits = view.Where([&](size_t i) {
    return is_wait(i) || (IsReadBack(view[i]) && is_wait((i + 1) % view.size()));
  });
  if (!view.Recur(waits)) return std::nullopt;
  StepFinding found{.fix = view.NoFix(), .culprits = waits};
  CallList reads;
  CallList uploads;
  for (const size_t i : waits) {
    view.Remove(i, found.fix);
    // JAX's time to wake cannot be told from its time to start the next call.
    const size_t after = (i + 1) % view.size();
    found.at_most = view.framework() == Framework::kJax;
    if (found.at_most && !view.FollowsOwnWork(after)) found.fix[after].gap = 0;
    const size_t before = (i + view.size() - 1) % view.size();
    if (IsReadBack(view[i])) reads.push_back(i);
    if (view[i].kind() == pb::Action::KIND_COPY_TO_DEVICE) uploads.push_back(i);
    if (!view[i].is_host_copy() && view[before].kind() == pb::Action::KIND_COPY_TO_DEVICE)
      uploads.push_back(before);
  }
  const std::string what =
      !reads.empty() ? absl::StrCat("It reads ", FormatBytes(view[reads[0]].bytes),
                                    " back from the GPU ", view.HowOften(reads))
      : !uploads.empty()
          ? absl::StrCat("It waits for a small copy to the GPU ", view.HowOften(uploads))
          : absl::StrCat("It synchronises ", view.HowOften(waits));
  found.finding = {
      .evidence =
          absl::StrCat(what, ", and so cannot queue the next work in time. The GPU idles for ",
                       FormatTime(view.loop().step_us() - view.loop().gpu_us()), " of each step."),
      .remedy =
          "Keep small values on the GPU, and wait or read them only now and then. " +
          InTermsOf{
              .pytorch = "Calls that wait include .item(), .cpu(), a tensor in an `if`, and "
                         "torch.istft. torch.cuda.set_sync_debug_mode(\"warn\") lists them.",
              .cupy =
                  "Calls that wait include float(), .get(), synchronize() and an array in an `if`.",
              .jax = "Calls that wait include float(), numpy.asarray and block_until_ready. "
                     "jax.lax.while_loop keeps a test on the GPU.",
              .cufft = "Work on one stream runs in order, so it needs no cudaDeviceSynchronize or "
                       "cudaMemcpy in between."}
              .For(view.framework())};
  return found;
}

}  // namespace

const Rule kHostWait{.code = "host_wait",
                     .title = "The host waits for the GPU in every step",
                     .of_step = HostWait,
                     .change = pb::Change::KIND_NO_WAIT,
                     .least_share = threshold::kSmallFindingShare,
                     .may_be_symptom = true};

}  // namespace fftprof
