#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// A chain has so many kernels at least, and so many of them compute something.
constexpr size_t kShortestChain = 3;
constexpr int kFewestComputing = 2;

// The runs of simple passes within each step. A backward pass is not the user's to fuse.
std::vector<CallList> ChainsOf(const LoopView& view) {
  const auto is_link = [&](size_t i) { return view.IsPass(i) && !view.IsBackward(i); };
  std::vector<CallList> chains;
  for (const size_t call : view.Where([&](size_t i) { return view[i].gpu_us > 0 && is_link(i); })) {
    if (!chains.empty() && call <= chains.back().back()) continue;
    chains.push_back({call});
    Append(view.After(
               call,
               [&](size_t i) { return i > call && is_link(i) && view[i].step == view[call].step; }),
           chains.back());
  }
  std::erase_if(chains, [&](const CallList& chain) {
    const auto computing = std::ranges::count_if(chain, [&](size_t i) {
      return view.ChoreAt(i) == Chore::kNone && view[i].kind() == pb::Action::KIND_KERNEL;
    });
    return chain.size() < kShortestChain || computing < kFewestComputing;
  });
  return chains;
}

MaybeStepFinding UnfusedKernels(const LoopView& view) {
  StepFinding found{.fix = view.NoFix()};
  size_t longest = 0;
  for (const CallList& chain : ChainsOf(view)) {
    // One kernel in their place takes as long as the slowest of them.
    const size_t kept = std::ranges::max(chain, {}, [&](size_t i) { return view[i].gpu_us; });
    for (const size_t i : chain) {
      if (i != kept) view.Remove(i, found.fix);
    }
    Append(chain, found.culprits);
    longest = std::max(longest, chain.size());
  }
  if (!view.Recur(found.culprits)) return std::nullopt;
  const std::optional<double> bytes = view.DramBytesPerStep(found.culprits);
  // Of a program's own kernels, only the time says that they are simple passes.
  found.at_most = view.framework() == Framework::kCufft;
  found.finding = {
      .evidence = absl::StrCat(
          "Up to ", longest, " of them run in a row, and together they take ",
          FormatTime(view.PerStep(found.culprits, &StepCall::gpu_us)), " of each step",
          When(bytes.has_value(), " and move " + FormatBytes(bytes.value_or(0)) + " through DRAM"),
          ". The costliest are ", view.NamesOf(found.culprits), "."),
      .remedy =
          InTermsOf{.pytorch = "Put the arithmetic between two transforms into one function under "
                               "torch.compile. It fuses only real tensors, so use "
                               "torch.view_as_real for spectra.",
                    .cupy = "Write the arithmetic between two transforms as one "
                            "cupy.ElementwiseKernel, or as a function under cupy.fuse.",
                    .jax = "Put the whole step under jax.jit, so that XLA can fuse its arithmetic.",
                    .cufft = "Only their times suggest that they are elementwise. Where a kernel "
                             "needs just its own element of the result before it, merge the two."}
              .For(view.framework())};
  return found;
}

}  // namespace

const Rule kUnfusedKernels{
    .code = "unfused_kernels",
    .title = "Chains of elementwise kernels each make their own pass over memory",
    .of_step = UnfusedKernels,
    .change = pb::Change::KIND_FUSE,
    .least_share = threshold::kLargeFindingShare};

}  // namespace fftprof
