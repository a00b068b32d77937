// What makes the CPU's side of a race fair, and the measuring of energy.
#include <sys/resource.h>

#include <cmath>
#include <thread>

#include "core/base/stopwatch.h"
#include "profiler/cpu/cpu_planning.h"
#include "profiler/cpu/plan_in_parts.h"
#include "profiler/session/backend_link.h"
#include "profiler/worker/energy.h"
#include "tests/support/shell.h"
#include "workloads/host/rapl.h"

namespace fftprof {
namespace {

constexpr std::array kAwkwardLayouts = {"c2c-f32-127-b37",
                                        "c2c-f64-60-b5-inverse-is3-od600",
                                        "c2c-f32-512-b41-is41-id1-os41-od1",
                                        "r2c-f32-1023-b7",
                                        "c2r-f32-101-b50-inplace",
                                        "c2c-f32-12x15-b200",
                                        "c2c-f64-300x301-b2-inverse",
                                        "r2c-f32-301x299",
                                        "c2r-f64-301x300-b3-inplace",
                                        "r2c-f64-41x43x45-inplace",
                                        "c2r-f32-8x12x20-b1-ie8x16x16-oe10x12x24",
                                        "c2c-f32-1x70001",
                                        "c2c-f32-4096-b2"};

TEST(PlanInParts, IsCorrectForEveryTypeRankAndLayout) {
  for (const char* spelling : kAwkwardLayouts) {
    for (const int threads : {1, 3}) {
      HostData data = Must(HostData::Allocate(P(spelling), 1));
      const CpuPlan plan =
          Must(PlanInParts(P(spelling), data.input(), data.output(), {threads}, CpuPlan::Create));
      data.PoisonOutput();
      data.RestoreInput();
      plan.Execute();
      EXPECT_LT(Must(data.Check()), 1e-5) << spelling << " on " << threads;
    }
  }
}

TEST(PlanInPlaceAfterCopy, IsCorrectAndKeepsTheInput) {
  for (const char* spelling : {"c2c-f32-70001", "c2c-f32-127-b37", "c2c-f64-65536-b3-inverse",
                               "c2c-f32-4096-b2", "c2c-f64-30x31-b2"}) {
    for (const int threads : {1, 3}) {
      HostData data = Must(HostData::Allocate(P(spelling), 1));
      const CpuPlan plan =
          Must(PlanInPlaceAfterCopy(P(spelling), data.input(), data.output(), {threads}));
      data.RestoreInput();
      plan.Execute();
      data.PoisonOutput();
      plan.Execute();
      EXPECT_LT(Must(data.Check()), 1e-5) << spelling << " on " << threads;
    }
  }
}

TEST(PlanInPlaceAfterCopy, RefusesWhatDoesNotFitTheOutput) {
  for (const char* spelling : {"r2c-f32-64", "c2c-f32-64-inplace", "c2c-f32-64-b2-is2"}) {
    HostData data = Must(HostData::Allocate(P(spelling), 1));
    EXPECT_TRUE(absl::IsNotFound(
        PlanInPlaceAfterCopy(P(spelling), data.input(), data.output(), {}).status()))
        << spelling;
  }
}

TEST(CpuPlan, TouchesNoFreshPagesOnceItIsWarm) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer replaces malloc";
  constexpr int kCalls = 20;
  const auto page_faults = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
  };
  for (const char* spelling : {"c2c-f64-10037", "c2c-f64-10037-inplace", "r2c-f32-65537",
                               "c2c-f32-100003", "c2c-f64-100003-inplace"}) {
    HostData data = Must(HostData::Allocate(P(spelling), 1));
    const CpuPlan plan =
        Must(CpuPlan::Create(P(spelling), data.input(), data.output(), {1, Planning::kEstimate}));
    data.RestoreInput();
    for (int call = 0; call < 3; ++call) plan.Execute();
    const int64_t before = page_faults();
    for (int call = 0; call < kCalls; ++call) plan.Execute();
    EXPECT_LT(page_faults() - before, kCalls) << spelling;
  }
}

TEST(PlanWithin, MeasuresPartsOfWhatIsTooLargeAndOtherwiseSaysThatItEstimated) {
  if (!LibraryTimesPlans(Planning::kMeasure)) GTEST_SKIP() << "this FFTW has no cycle counter";
  const auto describe = [](const char* spelling, double limit_s) {
    HostData data = Must(HostData::Allocate(P(spelling), 1));
    return Must(PlanWithin(P(spelling), data, 1, limit_s)).description;
  };
  const pb::FftwPlan batch = describe("c2c-f32-64-b262144", 30);
  EXPECT_TRUE(batch.in_parts());
  EXPECT_EQ(batch.effort(), pb::FftwPlan::EFFORT_MEASURE);
  const pb::FftwPlan single = describe("c2c-f32-4194304", 0.5);
  EXPECT_TRUE(single.hit_time_limit());
  EXPECT_EQ(single.effort(), pb::FftwPlan::EFFORT_ESTIMATE);
}

TEST(SearchAhead, FindsThePlanOfARaceForPackedDataAndOneThread) {
  if (!LibraryTimesPlans(Planning::kMeasure)) GTEST_SKIP() << "this FFTW has no cycle counter";
  const auto is_known_after = [](const char* spelling, int threads) {
    constexpr double kLimitS = 20;
    SearchAhead(P(spelling), threads, kLimitS);
    HostData data = Must(HostData::Allocate(P(spelling), 1));
    return Must(PlanWithin(P(spelling), data, threads, kLimitS)).from_wisdom;
  };
  EXPECT_TRUE(is_known_after("c2c-f32-65536-b16", 2));
  // Transforms of an odd length are planned in pairs, which keeps them aligned.
  EXPECT_TRUE(is_known_after("c2c-f32-78125-b16", 2));
  EXPECT_FALSE(is_known_after("r2c-f32-65536-b2", 3));
  EXPECT_FALSE(is_known_after("c2c-f64-65536-b16-od65600", 2));
}

TEST(BackendLink, AnswersTheRequestThatFollowsPlanningAhead) {
  if (!LibraryTimesPlans(Planning::kMeasure)) GTEST_SKIP() << "this FFTW has no cycle counter";
  const Scratch cache;
  const ScopedVariable variable("FFTPROF_CACHE_DIR", cache.root());
  pb::Settings settings;
  settings.add_scenarios(pb::SCENARIO_FIRST_CALL);
  settings.set_cpu_threads(1);
  settings.set_cpu_plan_limit_s(20);
  const Problem problem = P("c2c-f32-65536-b16");
  BackendLink link = Must(BackendLink::Open(pb::BACKEND_FFTW, 0, {}));
  link.PlanAhead(problem, settings);
  EXPECT_EQ(Must(link.Measure(problem, settings)).first_call().plan_cache(),
            pb::FirstCall::CACHE_WARM);
}

TEST(Mkl, IsCorrectWhereItIsInstalledAndOtherwiseSaysHowToGetIt) {
  const Scratch folder;
  if (const Outcome first = Shell(folder, "fftprof run c2c-f32-64 --backend mkl");
      first.status != 0) {
    EXPECT_THAT(first.err, testing::HasSubstr("MKLROOT"));
    GTEST_SKIP() << "needs MKL";
  }
  for (const std::string spelling : kAwkwardLayouts) {
    const Outcome outcome = Shell(folder, "fftprof run --backend mkl --format csv " + spelling);
    EXPECT_THAT(Column(ParseCsv(outcome.out), "backend"), testing::ElementsAre("mkl", "mkl"))
        << outcome.err;
  }
}

TEST(Energy, IsTakenBetweenTicksOfACoarseCounter) {
  // 400 W, in ticks of 300 ms. A window of a second at any time would give 360 or 480.
  const Stopwatch clock;
  const auto joules = [&] { return std::optional(120 * std::floor(clock.Seconds() / 0.3)); };
  const auto burst = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return absl::StatusOr<double>(250);
  };
  pb::Measurement measurement;
  Must(AddEnergy(joules, burst, "unknown", measurement));
  EXPECT_NEAR(measurement.energy().watts(), 400, 35);
  EXPECT_EQ(measurement.energy().call_us(), 250);
}

TEST(Energy, IsUnknownWithoutACounterOrWithOneThatStandsStill) {
  for (const std::optional<double> reading : {std::optional<double>(), std::optional(7.0)}) {
    pb::Measurement measurement;
    Must(AddEnergy([&] { return reading; }, [] { return absl::StatusOr<double>(1); }, "unknown",
                   measurement));
    EXPECT_FALSE(measurement.has_energy());
    EXPECT_THAT(measurement.notes(), testing::ElementsAre("unknown"));
  }
}

TEST(Rapl, AddsPackagesOnceAndFollowsTheirWrapping) {
  const Scratch folder;
  EXPECT_EQ(Rapl(folder / "absent").Joules(), std::nullopt);
  for (const std::string zone :
       {"intel-rapl:0", "intel-rapl:1", "intel-rapl:0:0", "intel-rapl-mmio:0"}) {
    folder.Write(zone + "/name", zone.ends_with("0:0") ? "core\n" : "package-0\n");
    folder.Write(zone + "/energy_uj", "9000000\n");
    folder.Write(zone + "/max_energy_range_uj", "10000000\n");
  }
  Rapl rapl(folder.root());
  EXPECT_EQ(rapl.Joules(), 18);
  folder.Write("intel-rapl:1/energy_uj", "2000000\n");
  EXPECT_EQ(rapl.Joules(), 21);
  std::filesystem::remove(folder / "intel-rapl:0/energy_uj");
  EXPECT_EQ(rapl.Joules(), std::nullopt);
}

}  // namespace
}  // namespace fftprof
