#include "profiler/cuda/metric_set.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profiler/cuda/cupti_status.h"
#include "tests/support/checks.h"

namespace fftprof {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Metrics, EachGenerationCountsDramBytes) {
  for (const char* chip : {"TU102", "GA100", "GA102", "AD102", "GH100"}) {
    const MetricSet set = Must(MetricSet::ForChip(chip, {}));
    EXPECT_THAT(set.names(), Contains(StartsWith("dram__bytes")).Times(2)) << chip;
    EXPECT_GE(set.names().size(), 6) << chip;
  }
}

TEST(Metrics, FitOnePassOnHopper) {
  EXPECT_EQ(Must(Must(MetricSet::ForChip("GH100", {})).Passes()), 1);
}

TEST(Metrics, AnUnknownChipIsAnError) { EXPECT_FALSE(MetricSet::ForChip("XY999", {}).ok()); }

TEST(Refusals, ComeWithTheirRemedies) {
  const auto remedy = [](CUptiResult result) {
    return ExplainCupti(CuptiStatus(result, "call")).remedy();
  };
  EXPECT_THAT(remedy(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES),
              HasSubstr("NVreg_RestrictProfilingToAdminUsers"));
  EXPECT_THAT(remedy(CUPTI_ERROR_HARDWARE_BUSY), HasSubstr("dcgmi"));
}

}  // namespace
}  // namespace fftprof
