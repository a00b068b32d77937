#include <absl/strings/str_cat.h>

#include "analysis/remedies/remedy.h"
#include "core/base/text.h"
#include "core/capture/variant.h"
namespace fftprof {
namespace {

void DropCopies(const pb::Change& /*change*/, pb::Variant& variant) {
  variant.clear_source();
  variant.clear_destination();
}

void WriteOnDevice(const pb::Change& /*change*/, const Attempt& /*attempt*/, Recipe& recipe) {
  recipe.Note("Make x on the GPU, and use y there.");
  recipe.c.once.emplace_back("// Make x on the GPU, and use y there.");
}

void OfferCpu(const pb::Change& change, Shortlist& list) {
  if (list.baseline.has_source() && list.baseline.has_destination() && list.settings.cpu_baseline())
    list.Offer(change);
}

void MoveToCpu(const pb::Change& change, pb::Variant& variant) {
  DropCopies(change, variant);
  variant.set_backend(DefaultBackend(DeviceKind::kCpu));
  variant.set_effort(pb::FftwPlan::EFFORT_MEASURE);
}

std::string CpuCaveat(const Attempt& attempt) {
  const int threads = attempt.record->candidate_footprint().fftw_plan().threads();
  return absl::StrCat(LibraryOf(attempt.record->candidate().backend()).title, " on ",
                      FormatCount(threads, "thread"), ", with no copies.");
}

void WriteOnCpu(const pb::Change& /*change*/, const Attempt& /*attempt*/, Recipe& recipe) {
  recipe.Note("Keep x on the CPU. This is not FFTW, so time it.");
  recipe.cupy.fft.module = recipe.jax.fft.module = "scipy.fft";
  recipe.cupy.fft.more = recipe.jax.fft.more = ", workers=-1";
}

}  // namespace

const Remedy kKeepOnDevice{
    .kind = pb::Change::KIND_KEEP_ON_DEVICE,
    .name = "keep_on_device",
    .aspect = Aspect::kCopies,
    .effect = Effect::kConditional,
    .offer =
        [](auto& change, auto& list) {
          if (HasCopies(list.baseline)) list.Offer(change);
        },
    .rearrange = DropCopies,
    .phrase = SAYS("keep the data on the GPU"),
    .caveat = SAYS("Only if what makes the input and uses the output can run on the GPU too."),
    .question = "Can what makes the input and uses the output run on the GPU?",
    .write = WriteOnDevice};

const Remedy kStayOnCpu{.kind = pb::Change::KIND_STAY_ON_CPU,
                        .name = "stay_on_cpu",
                        .aspect = Aspect::kCopies,
                        .effect = Effect::kSame,
                        .offer = OfferCpu,
                        .rearrange = MoveToCpu,
                        .phrase = SAYS("stay on the CPU"),
                        .caveat = CpuCaveat,
                        .write = WriteOnCpu};

}  // namespace fftprof
