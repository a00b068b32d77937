#include <map>

#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "analysis/model/thresholds.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

constexpr double kLeastKernelShare = 0.4;

const char* WhatBounds(const StepCall& kernel) {
  if (kernel.bound == Bound::kMemoryBandwidth)
    return "Counters show that it is bound by memory bandwidth, so it must move fewer bytes.";
  if (kernel.bound == Bound::kCompute)
    return "Counters show that it is compute-bound, so it must do less work on the chip.";
  return "Nsight Compute can tell what bounds it.";
}

MaybeStepFinding OtherKernel(const LoopView& view) {
  std::map<std::string, CallList> by_name;
  for (const size_t i : view.Where([&](size_t i) { return !view.KernelName(i).empty(); }))
    by_name[view.KernelName(i)].push_back(i);
  StepFinding found{.fix = view.NoFix(), .at_most = true};
  double time_us = 0;
  for (const auto& [name, calls] : by_name) {
    const double own_us = view.PerStep(calls, &StepCall::gpu_us);
    // Many runs of one simple kernel are a matter of fusing them.
    const bool is_chained = view.IsPass(calls[0]) && std::ssize(calls) > view.loop().sample.steps;
    if (own_us > time_us && !is_chained && view.ChoreAt(calls[0]) == Chore::kNone &&
        !view[calls[0]].is_fft_kernel && !MayHoldFft(name))
      std::tie(time_us, found.culprits) = std::pair(own_us, calls);
  }
  const double step_us = view.loop().step_us();
  const double fft_us = view.loop().part_us(StepPart::kFft);
  if (time_us < kLeastKernelShare * step_us || fft_us > threshold::kMinorFftShare * step_us)
    return std::nullopt;
  for (const size_t i : found.culprits) view.Remove(i, found.fix);
  found.finding = {
      .evidence = absl::StrCat(
          view.NamesOf(found.culprits), " takes ", FormatPercent(std::min(1.0, time_us / step_us)),
          " of each step, and the FFTs take ", FormatPercent(fft_us / step_us), "."),
      .remedy = absl::StrCat("Tuning the FFT is of no use here. See whether that kernel's work is "
                             "needed, or has a cheaper form",
                             When(view.framework() == Framework::kJax,
                                  "; compile the function with .lower(...).compile().as_text() to "
                                  "see which operation it is"),
                             ". ", WhatBounds(view[found.culprits.back()]))};
  return found;
}

}  // namespace

const Rule kOtherKernel{.code = "other_kernel",
                        .title = "A kernel that is no FFT takes the step",
                        .of_step = OtherKernel};

}  // namespace fftprof
