#include <array>
#include <map>
#include <utility>

#include <absl/strings/str_cat.h>

#include "analysis/findings/planning.h"
#include "analysis/findings/rule.h"
namespace fftprof {
namespace {

// A plan for each thread or stream is no churn. One for nearly every call is.
bool LeaksPlans(const TransformResult& transform) {
  return transform.record->duplicate_plans().plans() >= threshold::kManyPlans &&
         transform.calls <= threshold::kFewCallsAPlan * static_cast<double>(transform.plans);
}

// No advice may shrink a cache.
std::string HowToKeepPlans(Framework framework, int64_t needed, int64_t held) {
  constexpr int64_t kPyTorchCache = 4096;
  constexpr int64_t kCupyCache = 16;
  if (framework == Framework::kCufft)
    return needed <= 1 ? "Plan once outside the loop, and keep the plan."
                       : absl::StrCat("Make the ", needed,
                                      " plans once, and keep them. If a cache holds them, give it "
                                      "room for that many.");
  if (framework == Framework::kJax)
    return "JAX keeps a plan for as long as its compiled function. Call jax.jit once outside the "
           "loop, and do not clear its caches.";
  const bool is_torch = framework == Framework::kPyTorch;
  const std::string cache =
      is_torch ? "torch.backends.cuda.cufft_plan_cache" : "cupy.fft.config.get_plan_cache()";
  const int64_t usual = is_torch ? kPyTorchCache : kCupyCache;
  if (needed > std::max(usual, held))
    return absl::StrCat("The loop needs room for ", needed, " plans. Before it, run ", cache,
                        is_torch ? ".max_size = " : ".set_size(", needed, is_torch ? "" : ")", ".");
  return absl::StrCat(
      "The loop needs room for only ", FormatCount(std::max<int64_t>(1, needed), "plan"),
      ", and by default ", cache, " has room for ", usual,
      ". Find where the program clears or limits that cache, or makes plans of its own.");
}

std::optional<TraceFinding> RepeatedPlans(const TraceResult& trace) {
  Transforms repeated;
  for (const TransformResult& transform : trace.transforms) {
    if (transform.record->remade_plans().plans() > 0 || LeaksPlans(transform))
      repeated.push_back(&transform);
  }
  const auto remade = [](const TransformResult& it) { return it.record->remade_plans().plans(); };
  const auto leaked = [](const TransformResult& it) {
    return LeaksPlans(it) ? it.record->duplicate_plans().plans() : 0;
  };
  if (SumOver(repeated, remade) + SumOver(repeated, leaked) < threshold::kRepeatedPlans)
    return std::nullopt;
  Finding finding{.time_us = SumOver(repeated, [](const auto& it) { return it.totals.replan_us; })};
  finding.change = pb::Change::KIND_REUSE_PLAN;
  const int64_t needed = trace.program->plan_cache_needed();
  const int64_t held = trace.program->most_live_plans();
  if (SumOver(repeated, leaked) > SumOver(repeated, remade)) {
    finding.evidence =
        absl::StrCat(CountOver(repeated, "plan", leaked), " repeat one that was still alive.");
    finding.remedy = "Plan once, and use that plan for every call.";
  } else {
    finding.evidence = absl::StrCat(CountOver(repeated, "plan", remade), " of the ", trace.plans,
                                    " repeat one that had been destroyed. At most ", held,
                                    held == 1 ? " was" : " were", " alive at once.");
    finding.remedy = HowToKeepPlans(repeated[0]->framework, needed, held);
  }
  return TraceFinding{finding, repeated};
}

// A problem's numbers that a program may keep changing, in the order of this list.
constexpr std::array kChangingFields = {"batch",          "last axis",      "second last axis",
                                        "first axis",     "input stride",   "output stride",
                                        "input distance", "output distance"};

std::array<int64_t, kChangingFields.size()> FieldsOf(const Problem& it) {
  const auto axis = [&](size_t from_last) {
    return from_last < it.shape.size() ? it.shape[it.shape.size() - 1 - from_last] : 0;
  };
  return {it.batch,
          axis(0),
          axis(1),
          axis(2),
          it.input.stride,
          it.output.stride,
          IsPacked(it) ? 0 : it.input.dist,
          IsPacked(it) ? 0 : it.output.dist};
}

// `the batch, with 40 values from 1 to 500`, and whether it is the batch. Each plan's time goes to
// the number in which the fewest others agree with it, so that a costly length is not hidden by the
// batch of a cheap transform.
std::pair<std::string, bool> WhatChanges(const Transforms& transforms) {
  constexpr size_t kCount = kChangingFields.size();
  std::array<std::map<int64_t, int>, kCount> uses;
  Transforms known = transforms;
  std::erase_if(known, [](auto* it) { return !it->has_problem(); });
  for (const TransformResult* it : known) {
    for (size_t i = 0; i < kCount; ++i) ++uses[i][FieldsOf(it->problem)[i]];
  }
  std::array<double, kCount> times_us{};
  std::array<std::set<int64_t>, kCount> values;
  for (const TransformResult* it : known) {
    const auto fields = FieldsOf(it->problem);
    size_t rarest = 0;
    for (size_t i = 1; i < kCount; ++i) {
      if (uses[i][fields[i]] < uses[rarest][fields[rarest]]) rarest = i;
    }
    times_us[rarest] += it->totals.setup_us;
    values[rarest].insert(fields[rarest]);
  }
  const size_t field = std::ranges::max_element(times_us) - times_us.begin();
  if (values[field].size() < 2) return {"the layout", false};
  const bool one_axis = uses[2].size() == 1 && uses[2].contains(0);
  return {absl::StrCat("the ", field == 1 && one_axis ? "length" : kChangingFields[field],
                       ", with ", values[field].size(), " values from ", *values[field].begin(),
                       " to ", *values[field].rbegin()),
          field == 0};
}

std::optional<TraceFinding> EverNewPlans(const Transforms& unrepaid) {
  if (!KeepComing(unrepaid)) return std::nullopt;
  const auto [what, is_batch] = WhatChanges(unrepaid);
  return TraceFinding{
      {.evidence =
           absl::StrCat("The program keeps planning transforms of new sizes, with ",
                        CountOver(unrepaid, "plan", [](auto& it) { return it.plans; }), " for ",
                        CountOver(unrepaid, "call", [](auto& it) { return it.calls; }),
                        ". What keeps changing is ", what, "."),
       .remedy = absl::StrCat("No cache can help while new ones keep coming. ",
                              is_batch ? "Pad the batch to one of a few fixed sizes, which leaves "
                                         "each transform's result as it is."
                                       : "Round it up to one of a few fixed values, such as the "
                                         "next power of two. That leaves a linear convolution as "
                                         "it is, but changes the frequencies of a spectrum."),
       .time_us = SumOver(unrepaid, [](auto& it) { return it.totals.setup_us; }),
       .change = is_batch ? std::nullopt : std::optional(pb::Change::KIND_SIZE)},
      unrepaid};
}

std::optional<TraceFinding> PlanChurn(const TraceResult& trace) {
  const std::optional<TraceFinding> churn = RepeatedPlans(trace);
  const std::optional<TraceFinding> ever_new = EverNewPlans(Unrepaid(trace));
  return ever_new && (!churn || ever_new->finding.time_us > churn->finding.time_us) ? ever_new
                                                                                    : churn;
}

MaybeStepFinding StopPlanning(const Rule& /*rule*/, const TraceFinding& found,
                              const LoopView& view) {
  const auto is = [&](pb::Action::Kind kind) {
    return view.Where([&](size_t i) { return view[i].kind() == kind; });
  };
  StepFinding mended{found.finding, view.NoFix(), is(pb::Action::KIND_PLAN)};
  if (mended.culprits.empty()) return std::nullopt;
  for (const pb::Action::Kind kind : {pb::Action::KIND_PLAN, pb::Action::KIND_DESTROY_PLAN}) {
    for (const size_t i : is(kind)) view.Remove(i, mended.fix);
  }
  return mended;
}

}  // namespace

const Rule kPlanChurn{.code = "plan_churn",
                      .title = "The program keeps making plans",
                      .of_program = PlanChurn,
                      .mend = StopPlanning,
                      .is_also_for_cpu = true,
                      .shows_in = [](const pb::Variant& it) { return it.replans(); }};

}  // namespace fftprof
