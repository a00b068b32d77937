// `fftprof trace` on programs that run against stand-ins for the driver, CUPTI and cuFFT.
#include <csignal>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "tests/trace/expected.h"
#include "tests/trace/tracer_fixture.h"

namespace fftprof {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

TEST_F(TracerTest, SeesEveryWayToPlanAndExecute) {
  const pb::Program program = Trace("every_way");
  EXPECT_EQ(CountsOf(program), CountsOfEveryWay());
  for (const pb::Transform& transform : program.transforms()) {
    EXPECT_EQ(KernelsOf(transform), 3 * std::ssize(P(transform.problem()).shape));
    EXPECT_EQ(transform.first_plans().kernels(), transform.first_plans().plans());
    EXPECT_EQ(transform.work_area_bytes(), 2'000'000);
  }
  EXPECT_EQ(program.lost_records() + program.lost_events() + program.blindness_size(), 0);
  EXPECT_TRUE(program.gpus(0).has_roofs());
  EXPECT_EQ(outcome_.out, "");
  EXPECT_THAT(outcome_.err, EndsWith(" --counters on\n"));
}

TEST_F(TracerTest, KeepsThreeCopiesOfCufftApartHoweverTheyAreFound) {
  // A sanitizer's dlopen does not search the program's own path.
  const pb::Program program = Trace("three_libraries", 0, "LD_LIBRARY_PATH=" + FakeCuda(""));
  EXPECT_THAT(CountsOf(program),
              ElementsAre("c2c-f32-11x11-b1 1/1", "c2c-f32-10x10x10-b1 1/1", "c2c-f32-12-b1 1/1"));
  for (const pb::Transform& transform : program.transforms())
    EXPECT_EQ(KernelsOf(transform), std::ssize(P(transform.problem()).shape));
}

TEST_F(TracerTest, AttributesAcrossThreadsAndDevices) {
  const pb::Program program = Trace("threads");
  EXPECT_THAT(CountsOf(program),
              UnorderedElementsAre("c2c-f32-100-b1 1000/1", "c2c-f32-200-b1 2000/1",
                                   "c2c-f32-300-b1 3000/1", "c2c-f32-400-b1 4000/1"));
  for (const pb::Transform& transform : program.transforms()) {
    EXPECT_EQ(KernelsOf(transform), transform.calls());
    EXPECT_EQ(program.gpus(transform.gpu()).gpu().index(), transform.calls() / 1000 % 2);
  }
}

TEST_F(TracerTest, ForkedChildrenNeitherHangNorRepeatTheirParent) {
  const pb::Program program = Trace("forks");
  EXPECT_THAT(CountsOf(program), ElementsAre("c2c-f32-64-b1 50/1"));
  EXPECT_EQ(program.processes(), 21);
  EXPECT_EQ(KernelsOf(program.transforms(0)), 10);
}

TEST_F(TracerTest, AddsUpChildProcesses) {
  EXPECT_EQ(Run("fftprof trace -o t.fftprof sh -c 'for i in 1 2 3; do traced_program loop 7; done'")
                .status,
            0);
  EXPECT_THAT(CountsOf(Saved()), ElementsAre("c2c-f32-1024-b1 21/3"));
  EXPECT_FALSE(Saved().gpus(0).shared());
}

TEST_F(TracerTest, CountsReplaysAndNotCapturedCalls) {
  const pb::Program program = Trace("graph");
  EXPECT_THAT(CountsOf(program), ElementsAre("c2c-f32-32x32-b1 101/1"));
  EXPECT_EQ(KernelsOf(program.transforms(0)), 202);
  EXPECT_EQ(program.other_kernels(0).count(), 50);
}

TEST_F(TracerTest, KeepsRangesAndCopies) {
  const pb::Program program = Trace("surrounded");
  EXPECT_THAT(Run("fftprof report --details t.fftprof").out,
              HasSubstr("train <b> > step # (40 calls)"));
  EXPECT_EQ(program.transforms(0).to_device().pageable_bytes(), 40 * 8192);
  EXPECT_EQ(program.transforms(0).to_device().by_order(), 0);
}

TEST_F(TracerTest, UnusualBuffersAndPlansGetNoRoofVerdictAndFailuresAreExplained) {
  Trace("unusual");
  EXPECT_THAT(Told(), testing::ContainsRegex("cufftPlan1d.*CUFFT_ALLOC_FAILED.* 4 .* 8.00 MB"));
  std::vector<std::string> rows;
  for (CsvRow& row : ParseCsv(Run("fftprof report t.fftprof --format csv").out)) {
    EXPECT_EQ(row["roof_share"] + row["dram_bytes"], "");
    rows.push_back(
        absl::StrCat(row["problem"], " ", row["calls"], " ", row["error"],
                     absl::StrContains(row["findings"], "managed_memory") ? "managed" : ""));
  }
  EXPECT_THAT(rows, UnorderedElementsAre("c2c-f32-16-b1 2 managed", "c2c-f32-32-b1 2 managed",
                                         "c2c-f32-64-b1 2 ", "c2c-f32-128-b1 1 ",
                                         "c2c-f32-256-b2000000 0 CUFFT_ALLOC_FAILED",
                                         "unknown-plan 0 CUFFT_INVALID_PLAN"));
}

TEST_F(TracerTest, ForgetsAClearedCallbackAndAWorkAreaThatCufftFreed) {
  EXPECT_FALSE(Trace("undone").transforms(0).has_callbacks());
  EXPECT_THAT(Told(), HasSubstr(" 0 B"));
}

TEST_F(TracerTest, HostAndManagedMemoryAreAnIntegratedGpusOwn) {
  EXPECT_TRUE(Trace("unusual", 0, "FAKE_INTEGRATED=1").gpus(0).gpu().integrated());
  for (CsvRow& row : ParseCsv(Run("fftprof report t.fftprof --format csv").out)) {
    EXPECT_THAT(row["findings"], testing::Not(HasSubstr("managed_memory")));
    EXPECT_EQ(row["roof_share"].empty(),
              row["problem"] != "c2c-f32-16-b1" && row["problem"] != "c2c-f32-32-b1");
  }
}

TEST_F(TracerTest, PassesOnTheArgumentsOfEitherFormOfJitCallback) {
  const pb::Program program = Trace("jit_callbacks", 0, "LD_LIBRARY_PATH=" + FakeCuda(""));
  EXPECT_TRUE(program.transforms(0).has_callbacks());
  EXPECT_FALSE(program.transforms(1).has_callbacks());
}

TEST_F(TracerTest, SpellsGuruPlansThatHaveARegularLayout) {
  EXPECT_THAT(CountsOf(Trace("guru")),
              ElementsAre("c2c-f32-8x16-b6 1/1", "r2c-f32-4x10-b1 1/1", "unknown-plan 1/1"));
}

TEST_F(TracerTest, SeesACufftThatWasPreloaded) {
  EXPECT_THAT(CountsOf(Trace("loop 3", 0, "LD_PRELOAD=" + FakeCuda("libcufft.so.12"))),
              ElementsAre("c2c-f32-1024-b1 3/1"));
}

TEST_F(TracerTest, TakesTheCuptiThatPythonMayYetImport) {
  if (!IsInstalled("python3") || kSanitized) GTEST_SKIP() << "needs python3, and no sanitizer";
  folder_.Write("late.py", R"(import ctypes, sys
ctypes.CDLL(sys.argv[1]).cufftPlan1d(ctypes.byref(ctypes.c_int()), 8, 0x29, 1)
print(*{line.split("/")[-3] for line in open("/proc/self/maps") if "libcupti" in line}))");
  outcome_ =
      Run(absl::StrCat(R"sh(python3 -m venv --without-pip v
      lib=$(echo v/lib/python3*)/site-packages/nvidia/cu13/lib; mkdir -p $lib
      cp )sh",
                       FakeCuda("libcupti.so.13"), " $lib; fftprof trace -- v/bin/python late.py ",
                       FakeCuda("libcufft.so.12")));
  EXPECT_EQ(outcome_.out, "cu13\n") << outcome_.err;
}

TEST_F(TracerTest, AProgramWhoseMainThreadExitsEndsWithItsLastOne) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer's own thread keeps any such program alive";
#endif
  EXPECT_EQ(
      Run("fftprof trace -o t.fftprof -- timeout -s KILL 60 traced_program pthread_exit").status,
      0);
  EXPECT_THAT(CountsOf(Saved()), ElementsAre("c2c-f32-64-b1 10/1", "c2c-f32-8-b1 1/1"));
  EXPECT_EQ(Saved().lost_records(), 0);
}

TEST_F(TracerTest, CountsCallsBesideAnotherProfiler) {
  for (const auto& [variables, cause] :
       {std::pair{"FAKE_CUPTI_HELD=1", "Another profiler held CUPTI"},
        {"NV_NSIGHT_INJECTION_TRANSPORT_TYPE=uds", "CUDA did not load the tracer"},
        {"CUDA_INJECTION64_PATH=libc.so.6", "CUDA did not load the tracer"}}) {
    EXPECT_THAT(CountsOf(Trace("loop 30", 0, variables)), ElementsAre("c2c-f32-1024-b1 30/1"));
    EXPECT_THAT(Told(), HasSubstr(cause));
    EXPECT_THAT(Told(), HasSubstr("share of the run is unknown"));
    EXPECT_THAT(Told(), HasSubstr("bound not established"));
  }
}

TEST_F(TracerTest, GivesCuptiUpToTheProgramsOwnProfiler) {
  const pb::Program program = Trace("own_profiler");
  EXPECT_THAT(CountsOf(program), ElementsAre("c2c-f32-64-b1 7/1"));
  EXPECT_THAT(Told(), HasSubstr("started a profiler of its own"));
  EXPECT_THAT(Told(), HasSubstr("3 of 7"));
}

TEST_F(TracerTest, SaysWhatItCannotSee) {
  EXPECT_THAT(CountsOf(Trace("static")), ElementsAre());
  EXPECT_THAT(Told(), HasSubstr("cuFFTDx"));
  EXPECT_THAT(Told(), HasSubstr("FFT kernel regular_fft<64>"));
  EXPECT_EQ(Analysed().unattributed_records, 1);
}

TEST_F(TracerTest, KeepsCallsHoweverTheProgramEnds) {
  EXPECT_EQ(KernelsOf(Trace("_exit", 7).transforms(0)), 10);
  const pb::Program crashed = Trace("crash", 128 + SIGSEGV);
  EXPECT_EQ(crashed.signal(), SIGSEGV);
  EXPECT_EQ(crashed.transforms(0).timed_calls() + crashed.lost_records(), 10);
  EXPECT_THAT(CountsOf(Trace("exec")),
              UnorderedElementsAre("c2c-f32-64-b1 10/1", "c2c-f32-1024-b1 5/1"));
  EXPECT_THAT(CountsOf(Trace("at_exit")), ElementsAre("c2c-f32-64-b1 10/1", "c2c-f32-8-b1 1/1"));
}

TEST_F(TracerTest, ASignalHandlerMayExitFromWithinTheTracer) {
  EXPECT_EQ(Run("for i in $(seq 20); do timeout -s KILL 20 fftprof trace -o t.fftprof "
                "traced_program exit_from_handler || exit; done")
                .status,
            0);
}

TEST_F(TracerTest, WorksBehindWrappersThatWerePreloaded) {
  const std::string wrapper = FakeCuda("libfake_wrapper.so");
  Run(absl::StrCat("cp ", wrapper, " a.so; cp ", wrapper, " b.so"));
  EXPECT_THAT(CountsOf(Trace("loop 1", 0, "LD_PRELOAD=./a.so:./b.so")),
              ElementsAre("c2c-f32-1024-b1 1/1"));
  EXPECT_EQ(outcome_.out, "wrapped\nwrapped\n");
}

TEST_F(TracerTest, AKilledJobLeavesItsLastCheckpoint) {
  const Outcome outcome = Run(R"(set -m
      fftprof trace -o t.fftprof -- traced_program hang &
      until fftprof report t.fftprof --format csv 2>/dev/null | grep -q latency; do sleep 0.1; done
      kill -KILL -- -$!; wait; fftprof report t.fftprof)");
  EXPECT_THAT(outcome.err, HasSubstr("Showing the last checkpoint"));
  EXPECT_THAT(CountsOf(Saved()), ElementsAre("c2c-f32-64-b1 10/1"));
}

TEST_F(TracerTest, ASignalToFftprofOrToTheWholeJobArrivesOnce) {
  for (const char* kill : {"kill -USR1 $!", "kill -USR1 -- -$!"}) {
    const Outcome outcome = Run(absl::StrCat(R"(set -m; : >out
        fftprof trace -o t.fftprof -- traced_program count_signals >out &
        until grep -q ready out; do sleep 0.05; done
        )",
                                             kill, "; wait $!; echo $?; cat out"));
    EXPECT_EQ(outcome.out, absl::StrCat("0\nready\nsignal ", SIGUSR1, "\n")) << kill;
  }
}

TEST_F(TracerTest, ManyCallsHaveExactTotalsInABoundedCapture) {
  // More than the ring holds, so it wraps.
  const pb::Program program = Trace("loop 300000");
  EXPECT_THAT(CountsOf(program), ElementsAre("c2c-f32-1024-b1 300000/1"));
  EXPECT_EQ(program.transforms(0).work(0).time_ns(), 300'000'000);
  EXPECT_LT(folder_.Read("t.fftprof").size(), 10'000'000);
  const ProgramLoop& loop = Analysed().loops.at(0);
  EXPECT_NEAR(loop.steps + loop.warm_up_steps, 300'000, 1);
}

TEST_F(TracerTest, TheProgramOutlivesFftprof) {
  const Outcome outcome = Run(R"(
      fftprof trace -o t.fftprof -- sh -c '(sleep 0.5; kill -KILL $PPID) & traced_program loop 2000000; echo $?' | cat)");
  EXPECT_EQ(outcome.out, "0\n");
}

TEST_F(TracerTest, ALimitOnFileSizesCostsTheTraceAndNotTheProgram) {
  outcome_ = Run("fftprof trace -o t.fftprof -- sh -c 'ulimit -f 100; traced_program loop 3'");
  EXPECT_EQ(outcome_.status, 0);
  EXPECT_THAT(Told(), HasSubstr("Missing: 1 process"));
}

}  // namespace
}  // namespace fftprof
