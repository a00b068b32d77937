#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "core/base/text.h"
namespace fftprof {
namespace {

std::string HowToBatch(const Observation& observation) {
  const bool is_plain = observation.framework == Framework::kCufft;
  if (observation.loop->independent && !observation.is_declared()) {
    if (observation.origin != Origin::kProgram)
      return "Pass the whole array in one call, or plan the batch with cufftPlanMany.";
    return is_plain ? "Plan the whole batch with cufftPlanMany, and transform it in one call."
                    : "Pass the whole array in one call, which transforms all of its rows at once.";
  }
  return absl::StrCat("If the calls are independent, make them one batch. If not, ",
                      InTermsOf{.pytorch = "capture the loop with torch.cuda.graph",
                                .cupy = "capture the loop with Stream.begin_capture",
                                .jax = "run the loop in jax.lax.scan",
                                .cufft = "capture the loop in a CUDA graph"}
                          .For(observation.framework),
                      ", and wait for the GPU less often.");
}

MaybeFinding UnbatchedLoop(const Observation& observation) {
  if (!observation.loop) return std::nullopt;
  const LoopOfCalls& loop = *observation.loop;
  const auto each = [&](double time_us) {
    return FormatTime(time_us / static_cast<double>(loop.calls));
  };
  return Finding{
      .evidence = absl::StrCat(
          FormatCount(loop.calls, "call"), " follow closely on one another",
          When(loop.independent, ", on different data"),
          observation.origin == Origin::kProgram ? ". While traced, each takes " : ". Each takes ",
          each(loop.time_us),
          loop.idle_us ? ", of which the GPU idles for " + each(*loop.idle_us) : "", ".",
          When(loop.batch_was_timed,
               " One batch is " + FormatRatio(loop.time_us / loop.batched_us) + " faster.")),
      .remedy = HowToBatch(observation),
      .time_us = loop.time_us - loop.batched_us,
      .modelled = loop.modelled,
      .scenarios = {pb::SCENARIO_LOOP}};
}

// Launches vanish in a batch and in a graph alike. Only a batch also shortens the kernels.
MaybeStepFinding Batch(const Rule& /*rule*/, const TraceFinding& found, const LoopView& view) {
  StepFinding mended{found.finding, view.NoFix()};
  mended.culprits = view.Where([&](size_t i) {
    const TransformResult* it = view.TransformAt(i);
    if (std::ranges::count(found.transforms, it) == 0) return false;
    // The same batch again and again is a benchmark of a batch.
    const bool is_batched = it->problem.batch > 1 && !it->loop->independent &&
                            IsConstant(view.data().Of(view[i]).inputs);
    return !is_batched && std::ranges::count(it->finding_codes, kSplitAxes.code) == 0;
  });
  for (const size_t call : mended.culprits) {
    const TransformResult& transform = *view.TransformAt(call);
    const LoopOfCalls& loop = *transform.loop;
    mended.at_most |= !loop.independent;
    // One call is left for each pass over the data.
    const size_t first = mended.culprits[0];
    const bool stays = call == first || (loop.independent && view[call].input == view[first].input);
    CallList calls = view.Before(call, [&](size_t i) { return view.IsPass(i); });
    calls.push_back(call);
    for (const size_t i : calls) {
      if (!stays) view.RemoveFromHost(i, mended.fix);
      mended.fix[i].joins = !stays;
      mended.fix[i].gpu = std::clamp(loop.batched_us / transform.totals.kernel_us, 1e-3, 1.0);
    }
  }
  return mended;
}

}  // namespace

const Rule kUnbatchedLoop{
    .code = "unbatched_loop",
    .title = "Small transforms are launched one at a time",
    .of_calls = UnbatchedLoop,
    .mend = Batch,
    .change = pb::Change::KIND_ONE_BATCH,
    .may_be_symptom = true,
    .shows_in = [](const pb::Variant& it) { return it.has_batch_per_call(); }};

}  // namespace fftprof
