#include "analysis/conclusions/causes.h"

#include <algorithm>
#include <array>

#include <absl/strings/str_cat.h>

#include "analysis/conclusions/loops.h"
#include "analysis/conclusions/measured.h"
#include "analysis/findings/findings.h"
#include "analysis/model/thresholds.h"
#include "analysis/program/neighbours.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// A step in which the GPU is busy for less than this share is not called healthy.
constexpr double kBusyStep = 0.85;

// `an estimated 2.5x faster`.
std::string DescribeGain(const Gain& gain) {
  return absl::StrCat(gain.at_most ? "at most " : "an estimated ",
                      gain.speedup < 2 ? FormatSpeedup(gain.speedup) : FormatRatio(gain.speedup),
                      " faster");
}

std::string DescribeLoop(const TraceResult& trace, const ProgramLoop* loop) {
  return loop == trace.main_loop() ? "the loop"
                                   : absl::StrCat("loop ", loop - trace.loops.data() + 1);
}

// With their launches and their plans, and with the kernels that may hold one.
double FftMicroseconds(const ProgramLoop& loop) {
  double time_us = loop.part_us(StepPart::kPlanning);
  for (const StepOperation& it : loop.operations) {
    if (it.is_fft() || (it.kind == pb::Action::KIND_KERNEL && MayHoldFft(it.name)))
      time_us += it.time_us();
  }
  return time_us;
}

Fact HealthOf(const ProgramLoop& loop) {
  if (!loop.uses_gpu())
    return {"No known cause was found in the loop",
            "`fftprof advise` can still measure what threads or other sizes would gain."};
  double judged_us = 0;
  double at_roof_us = 0;
  bool are_counted = true;
  for (const StepOperation& it : loop.operations) {
    if (!it.roof_share || !it.is_fft()) continue;
    are_counted &= it.dram && it.bytes == it.dram->bytes;
    judged_us += it.gpu_us;
    at_roof_us += it.gpu_us * std::min(1.0, *it.roof_share);
  }
  const double step_us = loop.step_us();
  const bool knows_roof = judged_us > 0 && judged_us >= 0.9 * loop.part_us(StepPart::kFft);
  const bool is_busy = loop.gpu_us() >= kBusyStep * step_us;
  const bool is_healthy = is_busy && knows_roof && at_roof_us >= threshold::kBusy * judged_us;
  return {
      is_healthy ? "Nothing is wrong with the FFTs" : "No known cause was found",
      JoinParts(
          {When(knows_roof,
                absl::StrCat("By their ", are_counted ? "counted" : "modelled",
                             " bytes, the FFTs run at ", FormatPercent(at_roof_us / judged_us),
                             " of the memory roof. At the roof, the step would be ",
                             FormatSpeedup(step_us / std::max(step_us - judged_us + at_roof_us,
                                                              step_us / 1000)),
                             " faster.")),
           When(!knows_roof, "How near the FFTs are to the memory roof is not known."),
           When(std::ranges::any_of(loop.operations, &StepOperation::is_fft_kernel),
                "Causes that depend on the size or the data of an FFT kernel were not checked."),
           When(!is_busy,
                absl::StrCat("The GPU idles for ", FormatPercent(1 - loop.gpu_us() / step_us),
                             " of a step, and the table shows at which lines."))},
          " ")};
}

}  // namespace

std::optional<Fact> OtherProblemOf(const TraceResult& trace) {
  const ProgramLoop* loop = trace.main_loop();
  if (loop == nullptr || !trace.has_fft() || !trace.is_whole()) return std::nullopt;
  const double share =
      FftMicroseconds(*loop) / (loop->step_us() - loop->part_us(StepPart::kUnsampled));
  const std::array elsewhere = {&kOtherKernel, &kHostWork, &kCostlyApi, &kUnfusedKernels,
                                &kHostWait};
  const auto first = std::ranges::find_if(
      trace.findings, [&](auto& it) { return it.gain && it.gain->loop == loop; });
  const bool is_named =
      first != trace.findings.end() &&
      (first->finding.code == kOtherKernel.code || first->finding.code == kHostWork.code);
  if (!(share < (is_named ? threshold::kMinorFftShare : threshold::kFindingShare)) ||
      (first != trace.findings.end() &&
       std::ranges::count(elsewhere, &RuleOf(first->finding.code)) == 0))
    return std::nullopt;
  const StepOperation& costliest = loop->Costliest();
  const std::string place = PlaceOf(costliest);
  return Fact{
      "The FFT is not the problem",
      absl::StrCat(
          share > 0 ? "FFTs take " + FormatPercent(share) + " of a step." : "This loop has no FFT.",
          When(!costliest.is_fft(),
               absl::StrCat(" The costliest part is ", TitleOf(costliest, 60),
                            When(!place.empty(), " at " + place), ", with ",
                            FormatPercent(costliest.time_us() / loop->step_us()), ".")))};
}

std::vector<Fact> FindingsOf(const TraceResult& trace) {
  std::vector<Fact> facts;
  facts.reserve(trace.findings.size());
  for (const TraceFinding& it : trace.findings) {
    const Finding& finding = it.finding;
    const std::string stake =
        !it.gain ? DescribeStake(finding, " in all")
                 : DescribeGain(*it.gain) + When(it.gain->loop != trace.main_loop(),
                                                 " in " + DescribeLoop(trace, it.gain->loop));
    facts.push_back({absl::StrCat(RuleOf(finding.code).title, When(!stake.empty(), ": " + stake)),
                     absl::StrCat(finding.evidence, " ", finding.remedy, " [", finding.code, "]")});
  }
  return facts;
}

std::optional<Fact> OutlookOf(const TraceResult& trace) {
  if (trace.together)
    return Fact{
        absl::StrCat("Together, these would make ", DescribeLoop(trace, trace.together->loop), " ",
                     DescribeGain(*trace.together)),
        "Each gain comes from replaying the traced step with that fix, and was not measured."};
  if (!trace.has_fft() ||
      std::ranges::any_of(trace.findings, [](auto& it) { return !it.finding.once; }))
    return std::nullopt;
  const ProgramLoop* loop = trace.main_loop();
  if (loop != nullptr && loop->has_fft() && trace.is_whole()) return HealthOf(*loop);
  if (!trace.findings.empty() || trace.transforms.empty()) return std::nullopt;
  return Fact{"No known cause was found",
              trace.is_whole()
                  ? "No finding applies to these transforms."
                  : "Most findings need the GPU's side of the calls, which was not all seen."};
}

}  // namespace fftprof
