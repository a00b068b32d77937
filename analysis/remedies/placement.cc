#include "analysis/remedies/remedy.h"
#include "core/base/text.h"
#include "core/problem/problem_edits.h"
namespace fftprof {
namespace {

void WriteInPlace(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  recipe.torch.possible = recipe.jax.possible = false;
  recipe.cupy.possible &= attempt.problem.type == TransformType::kC2C;
  recipe.cupy.fft.module = "cupyx.scipy.fft";
  recipe.cupy.fft.more = ", overwrite_x=True";
}

std::string InPlaceCaveat(const Attempt& attempt) {
  return "Only if the input may be overwritten." +
         When(attempt.original.type != TransformType::kC2C,
              " Real rows are then padded to 2 * (n / 2 + 1).");
}

}  // namespace

const Remedy kInPlace{.kind = pb::Change::KIND_IN_PLACE,
                      .name = "in_place",
                      .aspect = Aspect::kPlacement,
                      .effect = Effect::kConditional,
                      .offer =
                          [](auto& change, auto& list) {
                            if (!list.problem.in_place) list.Offer(change, list.kernels_pointless);
                          },
                      .reshape = [](auto&, auto& problem) { return WithPlacement(problem, true); },
                      .phrase = SAYS("in place"),
                      .caveat = InPlaceCaveat,
                      .question = "Is the input still needed after the transform?",
                      .write = WriteInPlace};

const Remedy kOutOfPlace{
    .kind = pb::Change::KIND_OUT_OF_PLACE,
    .name = "out_of_place",
    .aspect = Aspect::kPlacement,
    .effect = Effect::kSame,
    .offer =
        [](auto& change, auto& list) {
          if (list.problem.in_place) list.Offer(change, list.kernels_pointless);
        },
    .reshape = [](auto&, auto& problem) { return WithPlacement(problem, false); },
    .phrase = SAYS("out of place"),
    .caveat = SAYS("The output then needs a buffer of its own."),
    .write = [](auto&, auto&, auto&) {}};

}  // namespace fftprof
