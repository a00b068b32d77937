#include <absl/strings/str_cat.h>

#include "analysis/measured/rivals.h"
#include "analysis/model/thresholds.h"
#include "analysis/remedies/remedy.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

void OfferVkfft(const pb::Change& change, Shortlist& list) {
  if (list.baseline.backend() != pb::BACKEND_CUFFT || !list.measured.gpu->has_vkfft_version() ||
      list.baseline.replans())
    return;
  list.Offer(change, list.kernels_pointless.empty() ? WhyNoLibraryHelps(list.measured)
                                                    : list.kernels_pointless);
}

std::string VkfftCaveat(const Attempt& attempt) {
  const double plan_us = attempt.record->candidate_footprint().plan_us();
  const double longer_us = plan_us - attempt.record->baseline_footprint().plan_us();
  const int64_t calls = CallsToRepay(longer_us, attempt.baseline_us - attempt.candidate_us);
  return absl::StrCat(
      "VkFFT is another FFT library, which Python programs can call through pyvkfft. Planning "
      "takes ",
      FormatTime(plan_us), ", which ", FormatCount(calls, attempt.is_of_step() ? "step" : "call"),
      " will repay.");
}

void WriteVkfft(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  if (attempt.is_of_step())
    recipe.c.then.emplace_back("// Do the same for the step's other transforms of this size.");
  if (attempt.is_of_step() || IsBackward(attempt.problem))
    recipe.c.then.emplace_back("// An inverse scales its output only with c.normalize = 1.");
}

}  // namespace

std::string WhyNoLibraryHelps(const ProblemResult& measured) {
  if (measured.roofs == nullptr || measured.traffic.in_cache) return "";
  const double share = static_cast<double>(MinimumBytes(measured.problem)) /
                       measured.resident.kernel_us / 1e3 / measured.roofs->dram_gbs();
  return When(share >= threshold::kUnbeatableRoofShare,
              absl::StrCat("the input and output already flow at ", FormatPercent(share),
                           " of the DRAM roof"));
}

const Remedy kVkfft{
    .kind = pb::Change::KIND_VKFFT,
    .name = "vkfft",
    .aspect = Aspect::kLibrary,
    .effect = Effect::kSame,
    .offer = OfferVkfft,
    .rearrange = [](auto&, auto& variant) { variant.set_backend(pb::BACKEND_VKFFT); },
    .phrase = SAYS("use VkFFT"),
    .caveat = VkfftCaveat,
    .write = WriteVkfft};

}  // namespace fftprof
