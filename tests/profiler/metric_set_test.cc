// Against the real CUPTI, whose host side needs no GPU.
#include "profiler/counters/metric_set.h"

#include <set>

#include <cupti_version.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profiler/counters/range_counter.h"
#include "profiler/gpu/cupti_outcome.h"
#include "tests/support/shell.h"

namespace fftprof {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsSupersetOf;

std::vector<std::string> AllChips() {
  FFTPROF_CUPTI_PARAMS(params, CUpti_Profiler_Host_GetSupportedChips_Params);
  EXPECT_EQ(cuptiProfilerHostGetSupportedChips(&params), CUPTI_SUCCESS);
  return {params.ppChipNames, params.ppChipNames + params.numChips};
}

class Metrics : public testing::Test {
 protected:
  void SetUp() override {
    if (kSanitized) GTEST_SKIP() << "CUPTI uses RTLD_DEEPBIND, which sanitizers refuse";
  }
};

TEST_F(Metrics, EveryChipFromTuringToBlackwellHasThem) {
  std::set<std::string> counted;
  for (const std::string& chip : AllChips()) {
    if (chip.starts_with("GV")) continue;
    CuptiCalls calls(RTLD_DEFAULT);
    MetricSet set(calls, chip.c_str(), {});
    ASSERT_FALSE(calls.fault()) << chip << ": " << calls.fault()->detail;
    // Tegra and its kin share the host's memory, and have no DRAM counters.
    EXPECT_GE(set.names().size(), chip.ends_with('B') ? 4 : 7) << chip;
    EXPECT_LE(set.Passes(), chip == "GH100" ? 1 : 2) << chip;
    counted.insert(chip);
  }
  EXPECT_THAT(counted, IsSupersetOf({"TU102", "TU104", "TU116", "GA100", "GA102", "GA107", "AD102",
                                     "AD107", "GH100", "GA10B"}));
  if (CUPTI_API_VERSION >= 26) {
    EXPECT_THAT(counted, IsSupersetOf({"GB100", "GB202", "GB203"}));
  }
}

TEST_F(Metrics, ThoseThatAreSampledTakeOnePassOnEveryChip) {
  std::set<std::string> sampled;
  for (const std::string& chip : AllChips()) {
    if (chip.starts_with("GV") || chip.ends_with('B')) continue;
    CuptiCalls calls(RTLD_DEFAULT);
    MetricSet set(calls, chip.c_str(), {}, CUPTI_PROFILER_TYPE_PM_SAMPLING);
    ASSERT_FALSE(calls.fault()) << chip << ": " << calls.fault()->detail;
    const std::vector<std::string> names(set.names().begin(), set.names().end());
    EXPECT_THAT(names, IsSupersetOf({ContainsRegex("^dram__bytes.*read"),
                                     ContainsRegex("^dram__bytes.*write"),
                                     ContainsRegex("^sm__inst_executed"), ContainsRegex("^l1tex")}))
        << chip;
    EXPECT_EQ(set.Passes(), 1) << chip;
    sampled.insert(chip);
  }
  EXPECT_THAT(sampled, IsSupersetOf({"TU104", "GA100", "GA102", "AD102", "GH100"}));
}

TEST_F(Metrics, AnUnknownChipIsAFault) {
  CuptiCalls calls(RTLD_DEFAULT);
  const MetricSet set(calls, "XY999", {});
  EXPECT_THAT(calls.fault().value().detail, HasSubstr("cuptiProfilerHostInitialize gave CUPTI_"));
}

TEST(Refusals, ACuptiWithoutTheRangeProfilerIsOne) {
  const auto counter = RangeCounter::Create(dlopen("libm.so.6", RTLD_NOW));
  counter->StartPass();
  counter->OpenRange();
  EXPECT_FALSE(counter->EndPass());
  EXPECT_THAT(ExplainCupti(counter->fault().value()).remedy(), HasSubstr("CUDA 12.6.2 or later"));
}

TEST(Refusals, ComeWithTheirRemedies) {
  const auto remedy = [](CUptiResult result) {
    return ExplainCupti(FaultOf(RTLD_DEFAULT, result, "call"), "/absent").remedy();
  };
  EXPECT_THAT(remedy(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES),
              HasSubstr("NVreg_RestrictProfilingToAdminUsers"));
  EXPECT_THAT(remedy(CUPTI_ERROR_HARDWARE_BUSY), HasSubstr("dcgmi"));
}

}  // namespace
}  // namespace fftprof
