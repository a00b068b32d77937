// `fftprof trace` on a real GPU, watching tests/gpu/known_counts.cc.
#include <sys/wait.h>

#include <cstdlib>

#include "core/base/text.h"
#include "tests/gpu/trace_fixture.h"
#include "tests/trace/expected.h"

namespace fftprof {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

TEST_F(GpuTraceTest, SeesEveryWayToPlanAndExecute) {
  const TraceResult& trace = TraceWhole("known_counts every_way");
  EXPECT_EQ(CountsOf(*trace.program), CountsOfEveryWay());
  for (const TransformResult& transform : trace.transforms) {
    EXPECT_GE(transform.kernels_per_call, 1) << transform.name();
    EXPECT_EQ(KernelsOf(*transform.record) % 3, 0) << transform.name();
  }
  EXPECT_THAT(trace.program->other_kernels(), IsEmpty());
}

TEST_F(GpuTraceTest, AttributesAcrossThreadsAndStreams) {
  const TraceResult& trace = TraceWhole("known_counts streams");
  EXPECT_THAT(CountsOf(*trace.program),
              UnorderedElementsAre("c2c-f32-512-b4096 500/1", "c2c-f32-1024-b4096 1000/1",
                                   "c2c-f32-2048-b4096 1500/1", "c2c-f32-4096-b4096 2000/1"));
  for (const pb::Transform& transform : trace.program->transforms()) {
    EXPECT_EQ(KernelsOf(transform), transform.calls());
    EXPECT_THAT(trace.NameOf(transform.work(0).name()),
                HasSubstr(absl::StrCat("Lj", P(transform.problem()).shape[0], "E")));
    ASSERT_EQ(transform.ranges_size(), 1);
    EXPECT_EQ(trace.NameOf(transform.ranges(0).name()),
              absl::StrCat("thread ", transform.calls() / 500));
  }
  for (const TransformResult& transform : trace.transforms)
    EXPECT_LT(transform.traffic.roof_share.value(), 1.05) << transform.name();
  EXPECT_LE(trace.wall_us, Microseconds(trace.program->fft_span_ns()) * 1.001);
}

TEST_F(GpuTraceTest, SeesThePlansOfCufftw) {
  EXPECT_THAT(CountsOf(*TraceWhole("known_counts as_fftw").program),
              UnorderedElementsAre("c2c-f32-32x64-b5 1/1", "c2c-f32-64-b12-inverse 1/1",
                                   "r2c-f32-48x96-b1 1/1", "c2r-f64-8x16x32-b1 1/1"));
}

TEST_F(GpuTraceTest, OtherKernelsKeepTheirNamesWhilePlansComeAndGo) {
  if (std::system("python3 -c 'import cupy' 2>/dev/null") != 0) GTEST_SKIP() << "needs CuPy";
  folder_.Write("churn.py", R"(import cupy
cupy.fft.config.get_plan_cache().set_size(0)
for step in range(40):
    cupy.fft.fft(cupy.empty((4, 256 + 37 * step), cupy.complex64))
    cupy.RawKernel('extern "C" __global__ void own() {} // %d' % step, "own")((1,), (1,), ())
cupy.cuda.Device().synchronize())");
  const TraceResult& trace = TraceWhole("python3 churn.py");
  ASSERT_EQ(trace.program->other_kernels_size(), 1);
  EXPECT_EQ(trace.NameOf(trace.program->other_kernels(0).name()), "own");
  EXPECT_EQ(trace.program->other_kernels(0).count(), 40);
}

TEST_F(GpuTraceTest, FindsTheLoopOfAPartAndLetsTheProgramRunOn) {
  const TraceResult& trace = Trace("known_counts loop 900000", "", "--delay 1.5 --duration 0.5");
  EXPECT_EQ(status_, 0);
  EXPECT_THAT(trace.warnings, IsEmpty());
  EXPECT_TRUE(trace.program->selection().ended());
  EXPECT_EQ(trace.timed_calls, trace.calls);
  const ProgramLoop& loop = trace.loops.at(0);
  EXPECT_NEAR(loop.steps + loop.warm_up_steps, trace.calls, 1);
  EXPECT_TRUE(trace.knows_cupti_cost);
  EXPECT_GT(loop.tracer_us, 0);
}

TEST_F(GpuTraceTest, AddsUpChildProcesses) {
  const TraceResult& trace =
      TraceWhole("sh -c 'known_counts loop 100 & known_counts loop 50; wait'");
  EXPECT_THAT(CountsOf(*trace.program), ElementsAre("c2c-f32-1024-b1 150/2"));
}

TEST_F(GpuTraceTest, CountsReplaysOfGraphsThatAreUpdatedOrHoldCufftsOwn) {
  const TraceResult& trace = TraceWhole("known_counts graphs");
  EXPECT_THAT(CountsOf(*trace.program), testing::UnorderedElementsAreArray(CountsOfGraphs()));
  EXPECT_THAT(trace.program->other_kernels(), IsEmpty());
}

TEST_F(GpuTraceTest, OwnsCopiesByAddress) {
  for (const bool pinned : {false, true}) {
    const TransformResult& transform =
        TraceWhole(pinned ? "known_counts pinned" : "known_counts pageable").transforms.at(0);
    for (const pb::Copies& copies : {transform.record->to_device(), transform.record->to_host()}) {
      EXPECT_EQ(copies.bytes(), int64_t{200} << 25);
      EXPECT_EQ(copies.pageable_bytes(), pinned ? 0 : copies.bytes());
      EXPECT_EQ(copies.by_order(), 0);
    }
    EXPECT_EQ(transform.steady_verdict->bound, Bound::kTransfer);
    EXPECT_THAT(transform.finding_codes, Contains(pinned ? "host_transfers" : "pageable_copies"));
  }
}

TEST_F(GpuTraceTest, HostMemoryGetsItsFindingAndNoRoofVerdict) {
  const TransformResult& transform = TraceWhole("known_counts host_memory").transforms.at(0);
  EXPECT_THAT(transform.finding_codes, Contains("managed_memory"));
  EXPECT_EQ(transform.steady_verdict->bound, Bound::kUnknown);
}

TEST_F(GpuTraceTest, AFailedPlanNamesTheLiveWorkAreas) {
  const Finding& finding = TraceWhole("known_counts failure").findings.at(0).finding;
  EXPECT_EQ(finding.code, "failed_call");
  EXPECT_THAT(finding.evidence, HasSubstr("for c2c-f32-1048573-b4"));
}

TEST_F(GpuTraceTest, ChecksDataAndLeavesOutputsAndErrorsAsTheyWere) {
  ASSERT_EQ(RunInTree(folder_, "known_counts known_data"), 0);
  const std::string untraced = folder_.Read("out");
  const TraceResult& trace = TraceWhole("known_counts known_data");
  EXPECT_EQ(folder_.Read("out"), untraced);
  EXPECT_THAT(FactsOf(*trace.program), testing::UnorderedElementsAreArray(FactsOfKnownData()));
  EXPECT_THAT(trace.program->other_kernels(), IsEmpty());
}

TEST_F(GpuTraceTest, ChecksLeaveTheCapturesOfAnotherThreadAlone) {
  EXPECT_THAT(FactsOf(*TraceWhole("known_counts beside_captures").program),
              ElementsAre("c2c-f32-4096 constant"));
}

TEST_F(GpuTraceTest, KnowsWhatWasFreeAndWhatPlansHeldWhenAnAllocationFailed) {
  const pb::Program& program = *TraceWhole("known_counts no_room").program;
  ASSERT_EQ(program.failed_allocations_size(), 1);
  EXPECT_NEAR(program.failed_allocations(0).free_bytes(), std::stod(folder_.Read("out")), 1e7);
  EXPECT_GT(program.failed_allocations(0).wanted_bytes(),
            program.failed_allocations(0).free_bytes());
  std::vector<int64_t> calls;
  for (const pb::HeldPlan& plan : program.held_plans()) calls.push_back(plan.calls());
  EXPECT_THAT(calls, testing::IsSupersetOf({0, 2}));
}

TEST_F(GpuTraceTest, SurvivesTheEndOfAContext) {
  EXPECT_THAT(CountsOf(*TraceWhole("known_counts reset").program),
              ElementsAre("c2c-f32-2048-b64 50/2"));
}

TEST_F(GpuTraceTest, AHealthyProgramIsAtTheRoofWithNoFinding) {
  const TraceResult& trace = TraceWhole("known_counts healthy");
  EXPECT_EQ(trace.transforms.at(0).verdict->bound, Bound::kMemoryBandwidth);
  EXPECT_EQ(trace.findings.size(), 0);
}

TEST_F(GpuTraceTest, AKilledProgramLosesLessThanASecond) {
  const TraceResult& trace = Trace("known_counts killed");
  EXPECT_TRUE(WIFSIGNALED(status_));
  EXPECT_GT(trace.timed_calls, std::stoll(folder_.Read("out")));
  EXPECT_EQ(trace.timed_calls + trace.program->lost_records(), trace.calls);
}

TEST_F(GpuTraceTest, CountsCallsWithNsightComputeInsideOrAround) {
  if (std::system("command -v ncu >/dev/null") != 0) GTEST_SKIP() << "needs ncu";
  const std::string ncu = "ncu --clock-control none --metrics gpu__time_duration.sum ";
  for (const bool inside : {true, false}) {
    const TraceResult& trace =
        Trace((inside ? ncu : "") + "known_counts loop 3", inside ? "" : ncu);
    EXPECT_EQ(status_, 0);
    EXPECT_THAT(folder_.Read("out"), HasSubstr("gpu__time_duration"));
    EXPECT_THAT(CountsOf(*trace.program), ElementsAre("c2c-f32-1024-b1 3/1"));
    EXPECT_THAT(trace.program->blindness(), Not(IsEmpty()));
  }
}

}  // namespace
}  // namespace fftprof
