// When the counters are sampled beside a traced program, and what happens where they cannot be.
#include "profiler/collector/burst_schedule.h"
#include "profiler/collector/kept_bursts.h"
#include "profiler/collector/limits.h"
#include "profiler/gpu/bursts.h"
#include "tests/trace/tracer_fixture.h"

namespace fftprof {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr int64_t kTickNs = 10'000'000;

// For how many of some ticks it is on, where sampling takes half of a core.
int TicksOn(collector::BurstSchedule& schedule, int from, int to, collector::Progress& progress,
            collector::Progress each) {
  int on = 0;
  for (int tick = from; tick < to; ++tick) {
    progress = {progress.calls + each.calls, progress.actions + each.actions};
    if (!schedule.IsOn(tick * kTickNs, progress)) continue;
    schedule.Charge(kTickNs / 2);
    ++on;
  }
  return on;
}

TEST(BurstSchedule, SamplesWhatIsNewAndRestsWithTheProgram) {
  collector::BurstSchedule schedule;
  collector::Progress progress;
  EXPECT_EQ(TicksOn(schedule, 0, 100, progress, {}), 0);
  EXPECT_EQ(TicksOn(schedule, 100, 500, progress, {1, 1}), 400);
  TicksOn(schedule, 500, 600, progress, {});
  EXPECT_EQ(TicksOn(schedule, 600, 9000, progress, {}), 0);
  EXPECT_EQ(TicksOn(schedule, 9000, 9050, progress, {1, 0}), 50);
}

TEST(BurstSchedule, TakesUnderOneTwentiethOfACoreInALongRun) {
  for (const uint64_t news : {0, 1}) {
    collector::BurstSchedule schedule;
    collector::Progress progress;
    const int on = TicksOn(schedule, 0, 100'000, progress, {1, news});
    EXPECT_LT(on / 2, 5000) << news;
    EXPECT_GT(on / 2, 1000) << news;
  }
}

TEST(Bursts, EndWhereSamplesWereLostOrSamplingWasOff) {
  const Counts counts{.dram_read_bytes = 5, .dram_write_bytes = 7, .issue_percent = 49.6};
  const std::vector<pb::Burst> bursts = BurstsOf({{0, 500'000'000, counts},
                                                  {500'000'000, 500'000'200, counts},
                                                  {500'000'200, 500'000'400, counts},
                                                  {500'000'400, 500'000'600, {}},
                                                  {500'000'600, 500'000'800, counts},
                                                  {500'001'000, 500'001'200, counts}},
                                                 -500'000'000);
  ASSERT_EQ(bursts.size(), 3);
  EXPECT_THAT(bursts[0].duration_ns(), ElementsAre(200, 200));
  EXPECT_THAT(bursts[0].issue_percent(), ElementsAre(50, 50));
  EXPECT_THAT(bursts[0].tensor_percent(), ElementsAre());
  EXPECT_EQ(bursts[1].start_ns(), 600);
  EXPECT_EQ(bursts[2].start_ns(), 1000);
}

TEST(Bursts, AreBoundedAndKeptFromAllThroughTheWindows) {
  constexpr int64_t kSecond = 1'000'000'000;
  collector::Sequences sequences;
  sequences.AddCall(1, {}, 1, 100 * kSecond);
  sequences.AddCall(1, {}, 1, 900 * kSecond);
  collector::KeptBursts kept;
  pb::Burst burst;
  for (int i = 0; i < 1000; ++i) burst.add_duration_ns(200'000);
  for (int64_t second = 0; second < 1000; ++second) {
    burst.set_start_ns(second * kSecond);
    kept.Add(0, burst, sequences);
  }
  pb::Program program;
  const auto& bursts = program.add_gpus()->bursts();
  kept.Finish(sequences, 100 * kSecond, program);
  EXPECT_LE(bursts.size() * 1000, collector::limit::kKeptSamples + 1000);
  EXPECT_EQ(bursts.at(0).start_ns(), 0);
  EXPECT_GT(bursts.rbegin()->start_ns(), 700 * kSecond);
  EXPECT_LT(bursts.rbegin()->start_ns(), 800 * kSecond);
}

TEST_F(TracerTest, HoldsTheCountersOnlyWhileAProcessUsesTheGpu) {
  ASSERT_EQ(Run("FAKE_COUNTERS=asked fftprof trace -o t.fftprof -- sh -c 'traced_program loop 5; "
                "sleep 2'")
                .status,
            0);
  EXPECT_THAT(folder_.Read("asked"),
              testing::AllOf(testing::StartsWith("0 off\n"), HasSubstr("1 on\n"),
                             testing::EndsWith("1 off\n0 off\n")));
  ASSERT_EQ(
      Run("FAKE_COUNTERS=never fftprof trace --counters off -o t.fftprof -- traced_program loop 5")
          .status,
      0);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "never"));
}

TEST_F(TracerTest, GoesOnWithoutCountersAndSaysWhyOnce) {
  for (const auto& [way, cause] :
       {std::pair("deny", "permission is denied"), {"crash", "died of signal"}}) {
    const std::string variable = absl::StrCat("ulimit -c 0; FAKE_COUNTERS=", way);
    const std::string command =
        " -o t.fftprof -- sh -c 'traced_program loop 5; sleep 0.2; traced_program loop 5'";
    outcome_ = Run(absl::StrCat(variable, " fftprof trace", command));
    EXPECT_EQ(outcome_.status, 0);
    EXPECT_EQ(std::vector<std::string>(absl::StrSplit(Told(), cause)).size(), 2) << Told();
    EXPECT_EQ(Analysed().calls, 10);
    outcome_ = Run(absl::StrCat(variable, " fftprof trace --counters on", command));
    EXPECT_EQ(outcome_.status, 1);
    EXPECT_THAT(Told(), HasSubstr("--counters on was given"));
  }
  EXPECT_THAT(Run("FAKE_COUNTERS=crash fftprof trace -o t.fftprof -- true").err,
              Not(HasSubstr("counters")));
}

TEST_F(TracerTest, LetsTheCountersGoBeforeTheProgramReadsThem) {
  if (!FFTPROF_HAVE_RANGE_PROFILER || !IsInstalled("pgrep"))
    GTEST_SKIP() << "needs CUDA 12.6 and pgrep";
  EXPECT_THAT(Trace("own_counters").gpus(0).counters_unavailable().cause(),
              HasSubstr("profiler of its own"));
}

}  // namespace
}  // namespace fftprof
