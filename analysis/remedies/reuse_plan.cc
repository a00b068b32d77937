#include <absl/strings/str_cat.h>

#include "analysis/remedies/remedy.h"
namespace fftprof {
namespace {

void WriteReuse(const pb::Change& /*change*/, const Attempt& /*attempt*/, Recipe& recipe) {
  recipe.torch.once.emplace_back(
      "torch.backends.cuda.cufft_plan_cache.max_size = 4096  # And do not clear it.");
  recipe.cupy.once.emplace_back(
      "cupy.fft.config.get_plan_cache().set_size(4096)  # It keeps 16 at first.");
  recipe.jax.once.emplace_back("# Call jax.jit outside the loop, and do not clear its caches.");
}

}  // namespace

const Remedy kReusePlan{.kind = pb::Change::KIND_REUSE_PLAN,
                        .name = "reuse_plan",
                        .aspect = Aspect::kPlan,
                        .effect = Effect::kSame,
                        .offer =
                            [](auto& change, auto& list) {
                              if (list.baseline.replans()) list.Offer(change);
                            },
                        .rearrange = [](auto&, auto& variant) { variant.clear_replans(); },
                        .phrase = SAYS("reuse the plan"),
                        .caveat = SAYS("The plan's work area then stays allocated between calls."),
                        .write = WriteReuse};

}  // namespace fftprof
