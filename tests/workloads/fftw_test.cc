#include <complex>
#include <cstring>
#include <numbers>

#include <absl/strings/str_cat.h>
#include <fftw3.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/checks.h"
#include "workloads/host/cpu_plan.h"
#include "workloads/host/host_data.h"
#include "workloads/host/output_check.h"

namespace fftprof {
namespace {

HostData Transform(const Problem& problem, int threads = 1) {
  HostData data = Must(HostData::Allocate(problem, threads));
  const CpuPlan plan =
      Must(CpuPlan::Create(problem, data.input(), data.output(), {.threads = threads}));
  data.PoisonOutput();
  data.RestoreInput();
  plan.Execute();
  return data;
}

TEST(Fftw, EveryTypeRankAndPlacementIsCorrect) {
  for (const std::string precision : {"f32", "f64"}) {
    for (const char* type : {"c2c", "r2c", "c2r"}) {
      for (const char* shape : {"1", "2", "101", "12x15", "6x5x8"}) {
        for (const char* placement : {"", "-inplace"}) {
          const std::string problem =
              absl::StrCat(type, "-", precision, "-", shape, "-b3", placement);
          EXPECT_LT(Must(Transform(P(problem)).Check()), precision == "f32" ? 1e-5 : 1e-13)
              << problem;
        }
      }
    }
  }
}

TEST(Fftw, LayoutsAndThreadsAreCorrect) {
  for (const char* problem :
       {"c2c-f32-512-b8-is8-id1-os8-od1", "c2c-f64-60-b5-inverse-is3-od600",
        "r2c-f32-1024-b16-id256", "c2r-f32-100-b4-is2-os3", "c2c-f64-30x50-b3-ie32x64-oe40x50",
        "c2r-f32-8x12x20-b2-ie8x16x16-oe10x12x24", "c2c-f32-65536-b4"}) {
    EXPECT_LT(Must(Transform(P(problem), 2).Check()), 1e-5) << problem;
  }
}

TEST(OutputCheck, ItsReferenceIsTheDefinitionOfTheDft) {
  constexpr int kSize = 150;
  const Problem problem = P("c2c-f64-150");
  std::vector<std::complex<double>> input(kSize);
  FillOnHost(problem, reinterpret_cast<std::byte*>(input.data()), 1);
  const std::vector<Bin> bins = ChooseBins(problem);
  const std::vector<Complex> reference = ComputeBinsOnHost(problem, 1);
  ASSERT_GT(bins.size(), 2);
  for (size_t i = 0; i < bins.size(); ++i) {
    std::complex<double> sum;
    for (int j = 0; j < kSize; ++j) {
      sum += input[j] *
             std::polar(1.0, -2 * std::numbers::pi * j * static_cast<double>(bins[i].at.z) / kSize);
    }
    EXPECT_LT(std::abs(sum - std::complex(reference[i].re, reference[i].im)), 1e-10);
  }
}

TEST(OutputCheck, CatchesAWrongDirectionAndAnUnwrittenTransform) {
  const Problem problem = P("c2c-f32-256-b4");
  const std::vector<Complex> expected = ComputeBinsOnHost(problem, 1);
  EXPECT_FALSE(
      CheckHostOutput(problem, expected, Transform(P("c2c-f32-256-b4-inverse")).output()).ok());
  const HostData data = Transform(problem);
  ASSERT_TRUE(data.Check().ok());
  constexpr size_t kTransformBytes = 2048;
  std::memset(data.output() + 3 * kTransformBytes, 0xff, kTransformBytes);
  EXPECT_FALSE(data.Check().ok());
}

// Whether FFTW has searched all of its plans for this 1-D complex problem.
bool HasFullWisdom(const Problem& problem, HostData& data) {
  const fftwf_iodim64 axis{problem.shape[0], problem.input.stride, problem.output.stride};
  const fftwf_iodim64 batch{problem.batch, problem.input.dist, problem.output.dist};
  fftwf_plan known =
      fftwf_plan_guru64_dft(1, &axis, 1, &batch, reinterpret_cast<fftwf_complex*>(data.input()),
                            reinterpret_cast<fftwf_complex*>(data.output()), FFTW_FORWARD,
                            FFTW_MEASURE | FFTW_WISDOM_ONLY);
  fftwf_destroy_plan(known);
  return known != nullptr;
}

TEST(Wisdom, IsOutOfSightOfAnEstimateAndComesBack) {
  const Problem problem = P("c2c-f32-96-b2");
  HostData data = Must(HostData::Allocate(problem, 1));
  const auto plan = [&](Planning planning) {
    return CpuPlan::Create(problem, data.input(), data.output(),
                           {.planning = planning, .time_limit_s = 60});
  };
  Must(plan(Planning::kMeasure));
  EXPECT_TRUE(HasFullWisdom(problem, data));
  Must(plan(Planning::kEstimate));
  EXPECT_FALSE(HasFullWisdom(problem, data));
  EXPECT_TRUE(plan(Planning::kFromWisdom).ok());
}

TEST(FftwPlanning, NarrowsOnlyAShortSearchOnContiguousData) {
  const auto searches_fully = [](const char* spelling, double limit_s) {
    HostData data = Must(HostData::Allocate(P(spelling), 1));
    Must(CpuPlan::Create(P(spelling), data.input(), data.output(),
                         {.planning = Planning::kMeasure, .time_limit_s = limit_s}));
    return HasFullWisdom(P(spelling), data);
  };
  EXPECT_FALSE(searches_fully("c2c-f32-80-b4", 20));
  // The wisdom of the narrowed search must not stand in for this one.
  EXPECT_TRUE(searches_fully("c2c-f32-80-b4", 600));
  EXPECT_TRUE(searches_fully("c2c-f32-80-b4-inplace-is4-id1-os4-od1", 20));
}

TEST(Wisdom, KeepsNoSearchThatRanOutOfTime) {
  const Problem problem = P("c2c-f32-360360");
  HostData data = Must(HostData::Allocate(problem, 1));
  Must(CpuPlan::Create(problem, data.input(), data.output(),
                       {.planning = Planning::kMeasure, .time_limit_s = 0.001}));
  const std::string wisdom = ExportWisdom(Precision::kF32);
  EXPECT_THAT(wisdom, testing::Not(testing::HasSubstr("TIMEOUT")));
  EXPECT_EQ(fftwf_import_wisdom_from_string(wisdom.c_str()), 1);
}

// An FFTW without a cycle counter takes the same way for both.
TEST(FftwPlanning, ShowsWhetherPlansWereTimed) {
  EXPECT_FALSE(LibraryTimesPlans(Planning::kEstimate));
#ifdef __x86_64__
  EXPECT_TRUE(LibraryTimesPlans(Planning::kMeasure));
#endif
}

}  // namespace
}  // namespace fftprof
