#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "analysis/findings/rule.h"
#include "analysis/model/plan_model.h"
#include "analysis/model/thresholds.h"
#include "core/base/text.h"
#include "core/problem/problem_edits.h"
#include "core/problem/spelling.h"
namespace fftprof {
namespace {

MaybeFinding StridedLayout(const Observation& result) {
  const Problem& problem = result.problem;
  const int64_t stride = std::max(problem.input.stride, problem.output.stride);
  if (!HasTellingKernels(result) || stride == 1) return std::nullopt;
  const absl::StatusOr<Problem> packed = Packed(problem);
  // With an awkward size the packed problem is slow too, and the stride's part is unknown.
  if (!packed.ok() || kAwkwardSize.of_calls(result)) return std::nullopt;
  const double packed_us = WellBehavedMicroseconds(result, *packed);
  if (packed_us >= threshold::kFarFromRoof * result.resident.kernel_us) return std::nullopt;
  return Finding{
      .evidence = absl::StrCat(
          "With stride ", stride, " the kernels take ",
          FormatRatio(result.resident.kernel_us / packed_us), " as long as contiguous data should.",
          When(result.traffic.source == ByteSource::kCounters &&
                   result.origin == Origin::kProgram && !result.traffic.in_cache,
               absl::StrFormat(" Counters show %.1f passes over the data.",
                               result.traffic.passes.value_or(0)))),
      .remedy = "Store each transform contiguously, or transpose first.",
      .time_us = result.calls * (result.resident.kernel_us - packed_us),
      .modelled = true,
      .try_problem = Spell(*packed)};
}

}  // namespace

const Rule kStridedLayout{.code = "strided_layout",
                          .title = "A stride makes the transform slow",
                          .of_calls = StridedLayout,
                          .mend = ShortenKernels,
                          .change = pb::Change::KIND_CONTIGUOUS,
                          .summary = "A stride costs time",
                          .shows_in = InEveryBaseline};

}  // namespace fftprof
