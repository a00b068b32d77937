// Real transforms on a real GPU, through the worker that fftprof uses.
#include <memory>
#include <regex>

#include <absl/strings/numbers.h>

#include "analysis/analysis.h"
#include "core/base/status.h"
#include "core/problem/spelling.h"
#include "profiler/session/session.h"
#include "tests/gpu/gpu_fixture.h"
#include "tests/support/checks.h"

namespace fftprof {
namespace {

using testing::Contains;
using testing::HasSubstr;

pb::Settings GpuSettings(const std::vector<pb::Scenario>& scenarios, pb::CounterMode counters) {
  pb::Settings settings;
  settings.set_backend(pb::BACKEND_CUFFT);
  settings.set_counters(counters);
  settings.set_headroom(true);
  for (const pb::Scenario scenario : scenarios) settings.add_scenarios(scenario);
  return settings;
}

class GpuTest : public GpuFixture {
 protected:
  void Open(const std::vector<pb::Scenario>& scenarios, pb::CounterMode counters,
            pb::Backend backend = pb::BACKEND_CUFFT) {
    session_.reset();
    pb::Settings settings = GpuSettings(scenarios, counters);
    settings.set_backend(backend);
    session_ = Must(Session::Open(settings, {}));
    writer_ = Must(CaptureWriter::CreateFresh(scratch_ / "capture"));
    for (pb::Record& record : session_->Header({})) Must(writer_->Append(std::move(record)));
  }

  absl::Status TryMeasure(const std::string& problem) {
    return session_->Measure(P(problem), *writer_);
  }

  // Valid until the next call.
  const ProblemResult& Measure(const std::string& problem) {
    Must(WithContext(problem, TryMeasure(problem)));
    analysis_ = std::make_unique<Analysis>(std::vector{writer_->capture()});
    return analysis_->results().back();
  }

  // A batch of one-pass transforms whose data is many times L2.
  std::string Streaming(const std::string& transform) const {
    const int64_t bytes = std::max<int64_t>(8 * gpu_.l2_bytes(), 256 << 20);
    return absl::StrCat(transform, "-b", bytes / DataBytes(P(transform)));
  }

  Scratch scratch_;
  ScopedVariable cache_{"FFTPROF_CACHE_DIR", scratch_ / "cache"};
  std::optional<Session> session_;
  std::unique_ptr<CaptureWriter> writer_;
  std::unique_ptr<Analysis> analysis_;
};

const std::vector<pb::Scenario> kResident = {pb::SCENARIO_RESIDENT};
const std::vector<pb::Scenario> kAllScenarios = {pb::SCENARIO_FIRST_CALL, pb::SCENARIO_RESIDENT,
                                                 pb::SCENARIO_ROUND_TRIP,
                                                 pb::SCENARIO_ROUND_TRIP_PINNED};

TEST_F(GpuTest, EveryTypePrecisionRankAndPlacementIsCorrect) {
  Open(kResident, pb::COUNTERS_OFF);
  for (const std::string precision : {"f32", "f64", "f16", "bf16"}) {
    if (precision == "bf16" && gpu_.compute_major() < 8) continue;
    for (const char* type : {"c2c", "r2c", "c2r"}) {
      for (const char* shape : {"256", "32x64", "16x32x64"}) {
        for (const char* placement : {"", "-inplace"}) {
          const std::string problem =
              absl::StrCat(type, "-", precision, "-", shape, "-b3", placement);
          EXPECT_EQ(TryMeasure(problem), absl::OkStatus()) << problem;
        }
      }
    }
  }
}

TEST_F(GpuTest, OddSizesAndLayoutsAreCorrectFromTheHostToo) {
  Open(kAllScenarios, pb::COUNTERS_OFF);
  for (const char* problem : {"c2c-f32-1-b5",
                              "c2c-f32-1-b5-inplace",
                              "r2c-f32-2-b1",
                              "c2c-f32-1x64-b2",
                              "c2r-f32-8x1-b2",
                              "c2c-f32-1000-b7-inverse",
                              "c2c-f64-4093-b3-inverse-inplace",
                              "r2c-f32-999-b5",
                              "c2r-f32-999-b5-inplace",
                              "c2r-f64-15x21x27-b2",
                              "r2c-f64-15x21x27-b2-inplace",
                              "c2c-f32-512-b8-is8-id1-os8-od1",
                              "c2c-f32-512-b8-is3-od600",
                              "c2c-f32-256-b4-inplace-is2",
                              "r2c-f32-1024-b16-id256",
                              "r2c-f32-100-b4-is3-os2",
                              "c2r-f32-100-b4-is2-os3",
                              "c2c-f64-30x50-b3-ie32x64-oe40x50",
                              "c2r-f32-8x12x20-b2-ie8x16x16-oe10x12x24",
                              "r2c-f32-64-b4-inplace-id80-od40",
                              "c2c-f16-256-b4-is2-os2"}) {
    EXPECT_EQ(TryMeasure(problem), absl::OkStatus()) << problem;
  }
}

TEST_F(GpuTest, ConvolutionsAreCorrectAndCountTheirWholeChain) {
  Open(kAllScenarios, pb::COUNTERS_OFF);
  for (const char* problem : {"c2c-f32-1000-b3-conv", "c2c-f64-15x32-b2-conv-inplace",
                              "r2c-f32-8x12x21-b2-conv", "r2c-f64-256-b5-conv"})
    EXPECT_EQ(TryMeasure(problem), absl::OkStatus()) << problem;
  Open({pb::SCENARIO_RESIDENT, pb::SCENARIO_LOOP}, pb::COUNTERS_OFF);
  EXPECT_EQ(TryMeasure("r2c-f32-256-b8-conv"), absl::OkStatus());
  for (const pb::CounterMode counters : {pb::COUNTERS_AUTO, pb::COUNTERS_OFF}) {
    Open(kResident, counters);
    const ProblemResult& chain = Measure(Streaming("c2c-f32-1024") + "-conv");
    EXPECT_NEAR(chain.traffic.passes.value(), 3, 0.1);
    EXPECT_EQ(chain.resident_verdict.bound, Bound::kMemoryBandwidth);
  }
}

TEST_F(GpuTest, VkfftIsCorrectAndGetsTheSameVerdicts) {
  Open(kResident, pb::COUNTERS_OFF);
  if (!writer_->capture().gpu->has_vkfft_version()) GTEST_SKIP() << "needs VkFFT";
  Open(kAllScenarios, pb::COUNTERS_OFF, pb::BACKEND_VKFFT);
  for (const char* problem :
       {"c2c-f32-127-b5", "c2c-f64-30x50-b3-inverse-inplace", "r2c-f32-16x32-b2",
        "c2r-f32-8x12x20-b2", "r2c-f64-100-b4-inplace", "r2c-f32-256-b4-conv"})
    EXPECT_EQ(TryMeasure(problem), absl::OkStatus()) << problem;
  EXPECT_THAT(Message(TryMeasure("c2c-f32-64-b8-is8-id1")), HasSubstr("contiguous"));
  Open(kResident, pb::COUNTERS_AUTO, pb::BACKEND_VKFFT);
  const ProblemResult& large = Measure(Streaming("c2c-f32-512"));
  EXPECT_EQ(large.measurement->backend(), pb::BACKEND_VKFFT);
  EXPECT_NEAR(large.traffic.passes.value(), 1, 0.03);
  EXPECT_EQ(large.resident_verdict.bound, Bound::kMemoryBandwidth);
}

TEST_F(GpuTest, MoreThanTwoBillionElementsAreCorrect) {
  if (gpu_.memory_bytes() < int64_t{60} << 30) GTEST_SKIP() << "needs 60 GiB of GPU memory";
  Open(kResident, pb::COUNTERS_AUTO);
  for (const char* problem : {"c2c-f32-1024-b2200000-inplace", "r2c-f32-4294967296-b1"}) {
    EXPECT_GT(Measure(problem).traffic.dram_bytes, 3e10) << problem;
  }
}

TEST_F(GpuTest, EachBoundIsFoundWithAndWithoutCounters) {
  for (const pb::CounterMode counters : {pb::COUNTERS_AUTO, pb::COUNTERS_OFF}) {
    Open({pb::SCENARIO_RESIDENT, pb::SCENARIO_ROUND_TRIP}, counters);
    const ProblemResult& tiny = Measure("c2c-f32-128-b1");
    EXPECT_EQ(tiny.scenarios[0].verdict.bound, Bound::kLatency);
    EXPECT_EQ(tiny.scenarios[1].verdict.bound, Bound::kLatency);
    const ProblemResult& large = Measure(Streaming("c2c-f32-512"));
    EXPECT_EQ(large.scenarios[0].verdict.bound, Bound::kMemoryBandwidth);
    EXPECT_EQ(large.scenarios[1].verdict.bound, Bound::kTransfer);
    EXPECT_NEAR(large.traffic.passes.value(), 1, 0.03);
    const ProblemResult& prime = Measure(Streaming("c2c-f32-113"));
    EXPECT_EQ(prime.scenarios[0].verdict.bound, Bound::kCompute);
    EXPECT_THAT(prime.scenarios[0].finding_codes, Contains("awkward_size"));
  }
}

TEST_F(GpuTest, CountersAgreeWithTheModelWhenInputIsRestored) {
  Open(kResident, pb::COUNTERS_AUTO);
  for (const char* transform : {"c2c-f32-262144-inplace", "c2r-f32-2048"}) {
    const ProblemResult& result = Measure(Streaming(transform));
    if (result.traffic.source != ByteSource::kCounters) GTEST_SKIP() << "needs counters";
    EXPECT_NEAR(result.traffic.dram_bytes / result.traffic.moved_bytes, 1, 0.05) << transform;
  }
}

TEST_F(GpuTest, TracesHoldExactlyTheCallsOwnWork) {
  Open(kAllScenarios, pb::COUNTERS_AUTO);
  // Twice, since the second is traced after the range profiler has run.
  for (const char* problem : {"c2r-f32-512x512-b4", "c2c-f32-512x512-b4-inplace"}) {
    const ProblemResult& result = Measure(problem);
    ASSERT_TRUE(result.kernels.has_value());
    for (const pb::Timing& timing : result.measurement->timings()) {
      const int copies = timing.scenario() == pb::SCENARIO_RESIDENT ? 0 : 2;
      EXPECT_EQ(timing.trace().lost_records() + timing.trace().unattributed_records(), 0);
      ASSERT_GT(timing.trace().calls_size(), 0);
      for (const pb::TracedCall& call : timing.trace().calls()) {
        EXPECT_EQ(call.operations_size(), std::ssize(*result.kernels) + copies);
      }
      for (const pb::Kernel& kernel : timing.trace().kernels()) {
        EXPECT_THAT(kernel.name(), testing::Not(HasSubstr("fftprof")));
      }
    }
  }
}

TEST_F(GpuTest, KernelsKeepTheirOwnNamesAfterEarlierPlansAreDestroyed) {
  Open(kResident, pb::COUNTERS_OFF);
  for (const int size : {128, 512, 113, 256, 101, 1024, 64, 127, 2048, 97, 4096, 89}) {
    const ProblemResult& result = Measure(absl::StrCat("c2c-f32-", size, "-b64"));
    EXPECT_EQ(result.kernels->at(0).algorithm,
              IsPowerOfTwo(size) ? Algorithm::kOther : Algorithm::kDirectPrime)
        << size;
    EXPECT_THAT(result.kernels->at(0).record->name(), HasSubstr(absl::StrCat("Lj", size, "E")));
  }
}

TEST_F(GpuTest, ALoopIsCorrectAndSlowerThanItsBatch) {
  Open({pb::SCENARIO_LOOP}, pb::COUNTERS_OFF);
  for (const char* problem : {"c2c-f32-512-b200", "r2c-f32-512-b5000-inplace", "c2r-f64-16x16-b200",
                              "c2c-f32-64-b200-is200-id1"}) {
    const ProblemResult& result = Measure(problem);
    ASSERT_EQ(result.scenarios.size(), 1) << problem;
    EXPECT_EQ(result.scenarios[0].verdict.bound, Bound::kLatency) << problem;
    EXPECT_THAT(result.scenarios[0].finding_codes, Contains("unbatched_loop")) << problem;
    EXPECT_EQ(result.scenarios[0].extrapolated, result.problem.batch > 4096) << problem;
  }
  EXPECT_THAT(Measure("r2c-f32-999-b4").measurement->notes(),
              Contains(HasSubstr("distance is odd")));
}

TEST_F(GpuTest, RoofsLieBelowTheDatasheetAndInOrder) {
  Open(kResident, pb::COUNTERS_OFF);
  const pb::Roofs& roofs = *Measure("c2c-f32-64-b1").roofs;
  EXPECT_LT(roofs.dram_gbs(), gpu_.datasheet_dram_gbs());
  EXPECT_GT(roofs.cache_gbs(), roofs.dram_gbs());
  EXPECT_GT(roofs.fp32_gflops(), roofs.fp64_gflops());
  EXPECT_LT(roofs.launch_us(), roofs.launch_and_wait_us());
}

TEST_F(GpuTest, TheBatchNamedForATooLargeProblemFits) {
  Open(kResident, pb::COUNTERS_OFF);
  // The buffers fit, and the work area does not.
  const int64_t batch = gpu_.memory_bytes() / DataBytes(P("c2c-f32-1048576")) * 9 / 10;
  const absl::Status refused = TryMeasure(absl::StrCat("c2c-f32-1048576-b", batch));
  ASSERT_TRUE(IsRefused(refused, "of GPU memory"));
  const std::string message = Message(refused);
  std::smatch match;
  ASSERT_TRUE(std::regex_search(message, match, std::regex("--batch ([0-9]+) would fit")));
  EXPECT_GT(std::stoi(match[1]), batch / 2);
  EXPECT_EQ(TryMeasure("c2c-f32-1048576-b" + match[1].str()), absl::OkStatus());
  EXPECT_TRUE(IsRefused(TryMeasure("c2c-f64-2^40-b1"), "not even --batch 1"));
}

TEST_F(GpuTest, AnUnknownDeviceIsRefusedWithTheKnownOnes) {
  pb::Settings settings = GpuSettings(kResident, pb::COUNTERS_OFF);
  settings.set_device(gpu_.device_count());
  EXPECT_TRUE(IsRefused(Session::Open(settings, {}).status(), gpu_.name()));
}

TEST_F(GpuTest, TheJitCacheIsColdOnceAndThenWarm) {
  const ScopedVariable cache("CUDA_CACHE_PATH", scratch_ / "jit");
  for (const auto state : {pb::FirstCall::CACHE_COLD, pb::FirstCall::CACHE_WARM}) {
    Open({pb::SCENARIO_FIRST_CALL}, pb::COUNTERS_OFF);
    const ProblemResult& result = Measure("c2c-f32-256-b2");
    EXPECT_EQ(result.measurement->first_call().plan_cache(), state);
    EXPECT_EQ(result.scenarios[0].verdict.bound, Bound::kLatency);
  }
}

TEST_F(GpuTest, AnotherProcessIsNoticedAndItsRoofsAreNotCached) {
  const BackendLink other = Must(BackendLink::Open(pb::BACKEND_CUFFT, 0, {}));
  Open(kResident, pb::COUNTERS_OFF);
  const ProblemResult& result = Measure("c2c-f32-64-b1");
  if (!result.measurement->conditions().has_other_processes()) GTEST_SKIP() << "needs NVML";
  EXPECT_THAT(analysis_->warnings(), Contains(HasSubstr("had this GPU open")));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "cache"));
}

TEST_F(GpuTest, HeadroomTellsStreamingFromArithmeticWithoutCounters) {
  Open(kResident, pb::COUNTERS_OFF);
  const ProblemResult& streaming = Measure(Streaming("c2c-f32-1024"));
  if (streaming.measurement->has_aliasing_unavailable())
    GTEST_SKIP() << streaming.headroom_withheld.value();
  EXPECT_GT(streaming.headroom.value().speedup, 1.2);
  EXPECT_THAT(streaming.resident_verdict.evidence, HasSubstr("With DRAM out of the way"));
  EXPECT_LT(Measure(Streaming("c2c-f32-127")).headroom.value().speedup, 1.1);
  EXPECT_TRUE(Measure("c2c-f32-1024-b16").measurement->aliased_runs().empty());
}

// The round trips check their output, and come after the aliased runs.
TEST_F(GpuTest, APlanGetsItsOwnWorkAreaBackAfterAliasing) {
  Open(kAllScenarios, pb::COUNTERS_OFF);
  for (const char* transform : {"c2c-f32-1048576", "c2r-f64-65537", "r2c-f32-300x500-inplace"}) {
    const ProblemResult& result = Measure(Streaming(transform));
    EXPECT_TRUE(result.headroom || result.headroom_withheld) << transform;
    EXPECT_NE(result.Find(pb::SCENARIO_ROUND_TRIP), nullptr) << transform;
  }
}

// On Hopper, cuFFT runs this one as a graph of chunks.
TEST_F(GpuTest, AnEarlierPlansNamesDoNotLeakIntoAGraph) {
  Open(kResident, pb::COUNTERS_OFF);
  Measure("c2c-f32-509-b64");
  const ProblemResult& result = Measure("c2c-f32-32x128x32-b512");
  for (const KernelResult& kernel : result.kernels.value())
    EXPECT_THAT(kernel.record->name(), testing::Not(HasSubstr("bluestein")));
  EXPECT_LE(result.stages(), 3);
  EXPECT_LT(result.traffic.roof_share.value(), 1.1);
}

TEST_F(GpuTest, EnergyIsThatOfABusyCardAtThePaceOfItsCalls) {
  const Scratch folder;
  ASSERT_EQ(RunInTree(folder, "fftprof run --energy --no-cpu --scenario resident -o e.fftprof " +
                                  Streaming("c2c-f32-4096")),
            0);
  const Analysis analysis(Must(ReadCaptures({folder / "e.fftprof"})));
  const ProblemResult& result = analysis.results().at(0);
  if (result.energy == nullptr) GTEST_SKIP() << result.measurement->notes(0);
  EXPECT_GT(result.energy->watts(), 5);
  EXPECT_LT(result.energy->watts(), 1500);
  EXPECT_NEAR(result.energy->call_us() / result.resident.wall_us, 1.1, 0.3);
}

}  // namespace
}  // namespace fftprof
