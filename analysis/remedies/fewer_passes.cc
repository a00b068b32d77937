// Remedies for the kernels between the transforms of a step.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "analysis/remedies/remedy.h"

namespace fftprof {
namespace {

void WriteWithoutChores(const pb::Change& change, const Attempt& attempt, Recipe& recipe) {
  const auto drops = [&](const char* chore) {
    return std::ranges::count(change.chores(), chore) > 0;
  };
  const auto note = [&](const std::string& text) {
    recipe.Note(text);
    recipe.c.once.push_back("// " + text);
  };
  if (drops("shift")) {
    note("Leave the data unshifted, and shift the filter or the grid of frequencies h once.");
    for (PythonSnippet& it : recipe.python)
      it.once.push_back("h = " + it.fft.module + ".ifftshift(h)");
  }
  if (drops("mirroring")) note("Use only the half of the spectrum that a real transform gives.");
  if (drops("scaling")) {
    note(absl::StrCat("Fold the scale 1 / ", Points(attempt.problem),
                      " into a factor that is applied anyway."));
    if (IsBackward(attempt.problem))
      recipe.torch.fft.more = recipe.cupy.fft.more = ", norm=\"forward\"";
  }
  if (!drops("copy")) return;
  note("Pass contiguous data of the transform's own type and size, and let the call overwrite it.");
  recipe.jax.once.back() =
      "# XLA copies where it slices, pads or transposes, so keep the FFT's axes last and whole.";
  recipe.cupy.fft.module = "cupyx.scipy.fft";
  recipe.cupy.fft.more += ", overwrite_x=True";
}

void WriteFused(const pb::Change& /*change*/, const Attempt& /*attempt*/, Recipe& recipe) {
  recipe.shows_call = false;
  Add(recipe.c.once,
      {"// Put the arithmetic between two transforms into one kernel:",
       "// __global__ void Fused(float* y, const float* x, const float* h, size_t n) {",
       "//   size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;",
       "//   if (i < n) y[i] = (x[i] * h[i] + 1) * x[i];", "// }"});
  recipe.c.then.emplace_back("// Fused<<<(n + 255) / 256, 256>>>(y, x, h, n);");
  recipe.torch.once.emplace_back(
      "@torch.compile  # It fuses only real tensors; use torch.view_as_real for spectra.");
  recipe.cupy.once.emplace_back("@cupy.fuse()");
  recipe.jax.once.emplace_back("@jax.jit");
  for (PythonSnippet& it : recipe.python) {
    Add(it.once,
        {"def fused(x, h):",
         "    return (x * h + 1) * x  # Put your own arithmetic between two transforms here."});
    it.then.emplace_back("z = fused(x, h)");
  }
}

}  // namespace

const Remedy kDropNeighbours{
    .kind = pb::Change::KIND_DROP_NEIGHBOURS,
    .name = "drop_neighbours",
    .aspect = Aspect::kNeighbours,
    .effect = Effect::kConditional,
    .phrase =
        [](auto& change, auto&) {
          return absl::StrCat("drop the ", absl::StrJoin(change.chores(), " and the "));
        },
    .caveat = SAYS("By their names, those kernels only move or scale data beside a transform."),
    .question =
        "Can the program do without those kernels? A copy is needed if its input is used again, "
        "and a scale "
        "or a shift must move elsewhere.",
    .write = WriteWithoutChores};

const Remedy kFuse{.kind = pb::Change::KIND_FUSE,
                   .name = "fuse",
                   .aspect = Aspect::kFusion,
                   .effect = Effect::kSame,
                   .phrase = SAYS("fuse the elementwise kernels"),
                   .caveat = SAYS("Each fused kernel is assumed to take as long as the slowest of "
                                  "its parts. Your own arithmetic was not run."),
                   .write = WriteFused};

}  // namespace fftprof
