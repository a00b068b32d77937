#include <map>

#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "analysis/loops/naming.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

std::string RemedyForCalls(const std::string& name, Framework framework) {
  if (name == "cuMemGetInfo")
    return "Ask for the free memory once before the loop, or only now and then.";
  if (!name.starts_with("cuMem"))
    return "Create streams, modules and graphs once before the loop, and keep them.";
  if (name.find("Host") != std::string::npos)
    return "Allocate or register pinned buffers once before the loop, and use them again in each "
           "step.";
  return InTermsOf{
      .pytorch =
          "Leave PyTorch's caching allocator on, and do not call torch.cuda.empty_cache() in the "
          "loop.",
      .cupy = "Leave CuPy's memory pool on, and do not call free_all_blocks() in the loop.",
      .jax = "Leave XLA_PYTHON_CLIENT_ALLOCATOR unset, so that JAX keeps the memory that it has.",
      .cufft =
          "Allocate the buffers once before the loop, or take them from cudaMallocAsync's pool."}
      .For(framework);
}

MaybeStepFinding CostlyApi(const LoopView& view) {
  const auto name_of = [&](size_t i) {
    return NameOfAction(*view.trace().program, *view[i].action);
  };
  std::map<std::string, CallList> by_name;
  for (const size_t i : view.Where([&](size_t i) {
         return view[i].kind() == pb::Action::KIND_ALLOCATE ||
                view[i].kind() == pb::Action::KIND_SET_UP;
       }))
    by_name[name_of(i)].push_back(i);
  StepFinding found{.fix = view.NoFix()};
  std::pair<double, std::string> costliest;
  for (const auto& [name, calls] : by_name) {
    // Allocation from a pool is the remedy.
    if (!name.starts_with("cu") || name.ends_with("Async") || !view.Recur(calls)) continue;
    Append(calls, found.culprits);
    costliest = std::max(
        costliest,
        {view.PerStep(calls, &StepCall::call_us) + view.PerStep(calls, &StepCall::wake_us), name});
  }
  if (found.culprits.empty()) return std::nullopt;
  for (const size_t i : found.culprits) view.Remove(i, found.fix);
  const bool waits =
      std::ranges::any_of(found.culprits, [&](size_t i) { return view[i].awaits.has_value(); });
  found.finding = {
      .evidence = absl::StrCat(
          "The program calls ", view.NamesOf(found.culprits), " ", view.HowOften(found.culprits),
          ", which takes ",
          FormatTime(view.PerStep(found.culprits, &StepCall::call_us) +
                     view.PerStep(found.culprits, &StepCall::wake_us)),
          " a step.",
          When(waits, " Freeing memory also waits until the GPU has finished all its work.")),
      .remedy = RemedyForCalls(costliest.second, view.framework())};
  return found;
}

}  // namespace

const Rule kCostlyApi{.code = "costly_api",
                      .title = "Slow CUDA calls are repeated in the loop",
                      .of_step = CostlyApi,
                      .change = pb::Change::KIND_KEEP_BUFFERS};

}  // namespace fftprof
