#include <absl/strings/str_cat.h>

#include "analysis/remedies/remedy.h"
#include "core/base/text.h"
#include "core/problem/problem_edits.h"

namespace fftprof {
namespace {

void WriteTranspose(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  const Problem packed = Packed(recipe.planned).value_or(recipe.planned);
  if (attempt.measured->on_gpu()) {
    recipe.c.once = CufftPlanCode(packed);
    recipe.c.call = {"// Transpose x into a packed buffer (a tiled kernel, or cuBLAS's geam), run",
                     "// the plan there, and transpose the result into y."};
  } else {
    recipe.c.once = FftwPlanCode(packed, attempt.record->candidate_footprint().fftw_plan(),
                                 "packed_x", "packed_y");
    recipe.c.call = {absl::StrCat(recipe.execute, "  // Transpose before and after, with ",
                                  FftwPrefix(packed), "plan_guru_r2r plans of rank 0.")};
  }
  // These two already copy strided data to a packed array.
  recipe.torch.possible = recipe.jax.possible = false;
  recipe.cupy.fft.batch_last = false;
  recipe.cupy.call = {"y = " + recipe.cupy.fft("cupy.ascontiguousarray(x)")};
  if (!Interleaves(attempt.measured->problem, Side::kInput)) return;
  recipe.Note("The batch is the last axis of x and y.");
  recipe.cupy.call = {
      "packed = cupy.ascontiguousarray(cupy.moveaxis(x, -1, 0))",
      "y = cupy.ascontiguousarray(cupy.moveaxis(" + recipe.cupy.fft("packed") + ", 0, -1))"};
}

std::string TransposeCaveat(const Attempt& attempt) {
  return "The copies to a packed buffer and back are counted" +
         When(attempt.measured->on_gpu(),
              ", with a tiled kernel. CuPy's copies are slower and gain less, and PyTorch and JAX "
              "make such copies already") +
         ".";
}

void WriteContiguous(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  recipe.Note(absl::StrCat("Make x contiguous, with the shape (", recipe.planned.batch, ", ",
                           absl::StrJoin(SideShape(attempt.problem, Side::kInput), ", "), ")."));
}

}  // namespace

const Remedy kTranspose{.kind = pb::Change::KIND_TRANSPOSE,
                        .name = "transpose",
                        .aspect = Aspect::kLayout,
                        .effect = Effect::kSame,
                        .offer =
                            [](auto& change, auto& list) {
                              if (!IsPacked(list.problem))
                                list.Offer(change, list.kernels_pointless);
                            },
                        .rearrange = [](auto&, auto& variant) { variant.set_repacked(true); },
                        .phrase = SAYS("contiguous, with transposes"),
                        .caveat = TransposeCaveat,
                        .write = WriteTranspose,
                        .rewrites_call = true};

const Remedy kContiguous{
    .kind = pb::Change::KIND_CONTIGUOUS,
    .name = "contiguous",
    .aspect = Aspect::kLayout,
    .effect = Effect::kConditional,
    .offer =
        [](auto& change, auto& list) {
          if (!IsPacked(list.problem)) list.Offer(change);
        },
    .reshape = [](auto&, auto& problem) { return Packed(problem); },
    .phrase = SAYS("contiguous, no transposes"),
    .caveat = SAYS("Only if the rest of the program can keep each transform's data contiguous."),
    .question = "Can the rest of the program store each transform's data contiguously?",
    .write = WriteContiguous};

}  // namespace fftprof
