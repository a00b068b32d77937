#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "analysis/model/plan_model.h"
#include "analysis/model/thresholds.h"
#include "core/base/text.h"
#include "core/problem/spelling.h"
namespace fftprof {
namespace {

MaybeFinding SlowPrecision(const Observation& result) {
  if (!HasTellingKernels(result) || result.problem.precision != Precision::kF64) {
    return std::nullopt;
  }
  const double ratio = result.roofs->fp32_gflops() / result.roofs->fp64_gflops();
  if (ratio < threshold::kWeakFp64) return std::nullopt;
  Problem single = result.problem;
  single.precision = Precision::kF32;
  // In f32 the arithmetic is faster by the ratio, and there are half the bytes to move.
  const double single_us =
      std::max({result.resident.kernel_us / ratio, WellBehavedMicroseconds(result, single),
                result.traffic.dram_bytes / 2 / result.roofs->dram_gbs() / 1e3});
  return Finding{
      .evidence = absl::StrCat("This GPU is ", FormatRatio(ratio), " slower at f64 than at f32."),
      .remedy = "Use f32 if seven digits are enough.",
      .time_us = result.calls * (result.resident.kernel_us - single_us),
      .modelled = true,
      .try_problem = Spell(single)};
}

}  // namespace

const Rule kSlowPrecision{.code = "slow_precision",
                          .title = "This GPU is slow at double precision",
                          .of_calls = SlowPrecision,
                          .mend = ShortenKernels,
                          .change = pb::Change::KIND_PRECISION,
                          .summary = "Double precision costs time",
                          .shows_in = InEveryBaseline};

}  // namespace fftprof
