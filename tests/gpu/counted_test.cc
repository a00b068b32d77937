// The counters beside a traced program, on a real GPU.
#include <cstdlib>

#include "tests/gpu/trace_fixture.h"

namespace fftprof {
namespace {

using testing::HasSubstr;

const StepOperation& OperationNamed(const TraceResult& trace, const std::string& name) {
  const std::vector<StepOperation>& operations = trace.loops.at(0).operations;
  return operations.at(std::ranges::find(operations, name, &StepOperation::name) -
                       operations.begin());
}

constexpr const char* kOwnProfiler =
    "fftprof run c2c-f32-4096-b16384 --scenario resident --no-cpu --no-headroom --counters on";

TEST_F(GpuTraceTest, CountsAKernelOf50MicrosecondsBetweenTwoUnlikeOnes) {
  const int megabytes = static_cast<int>(0.9 * gpu_.datasheet_dram_gbs() * 50 / 1e3);
  const TraceResult& trace = TraceWhole(absl::StrCat("known_bytes apart ", megabytes));
  const StepOperation measured = OperationNamed(trace, "Measured");
  EXPECT_NEAR(measured.gpu_us, 50, 15);
  EXPECT_NEAR(measured.dram.value().bytes / 1e6, megabytes, 0.1 * megabytes);
  std::cout << measured.gpu_us << " us: " << measured.dram->bytes / 1e6 << " of " << megabytes
            << " MB\n";
  EXPECT_EQ(measured.bound, Bound::kMemoryBandwidth);
  EXPECT_NEAR(OperationNamed(trace, "Fill").dram.value().bytes, 400e6, 20e6);
  EXPECT_EQ(OperationNamed(trace, "Arithmetic").bound, Bound::kCompute);
}

TEST_F(GpuTraceTest, CountsOverlappingKernelsOnlyTogether) {
  const TraceResult& trace = TraceWhole("known_bytes overlapping 200");
  EXPECT_EQ(OperationNamed(trace, "Measured").uncounted, Uncounted::kOverlapped);
  EXPECT_NEAR(trace.loops[0].dram.value().bytes, 600e6, 18e6);
}

TEST_F(GpuTraceTest, CountsNothingBesideAnotherProcess) {
  const TraceResult& trace =
      Trace("known_bytes apart 200", "sh -c 'known_counts healthy & \"$@\"; wait' sh");
  EXPECT_TRUE(std::ranges::any_of(trace.program->gpus(0).bursts(), &pb::Burst::shared));
}

TEST_F(GpuTraceTest, CountsTheKernelsOfStaticCufft) {
  if (RunInTree(folder_,
                "nvcc -O2 -g -rdc=true -arch=native $check/static_fft.cu -lcufft_static -lculibos "
                "-o static_fft") != 0)
    GTEST_SKIP() << "needs nvcc and libcufft_static.a";
  const ProgramLoop& loop = Trace("./static_fft").loops.at(0);
  std::vector<int> lines;
  for (const StepOperation& it : loop.operations) {
    if (!it.is_fft_kernel) continue;
    lines.push_back(it.frames.at(0)->line());
    EXPECT_NEAR(it.dram.value().bytes, 1074e6, 32e6);
    EXPECT_EQ(it.bound, Bound::kMemoryBandwidth);
  }
  EXPECT_THAT(lines, testing::ElementsAre(26, 28));
}

TEST_F(GpuTraceTest, HandsTheCountersToTheProgramsOwnProfiler) {
  const TraceResult& trace =
      Trace(absl::StrCat("sh -c 'known_counts healthy & sleep 1.2; ", kOwnProfiler, " && wait'"));
  EXPECT_EQ(status_, 0);
  EXPECT_THAT(trace.warnings, testing::Contains(HasSubstr("profiler of its own, which was given")));
}

TEST_F(GpuTraceTest, LetsTheCountersGoOnceItsProcessesHaveEnded) {
  if (std::system("command -v ncu >/dev/null") != 0) GTEST_SKIP() << "needs ncu";
  Trace(
      "sh -c 'known_bytes apart 30; ncu --clock-control none --metrics dram__bytes.sum "
      "known_counts loop 2'");
  EXPECT_EQ(status_, 0);
  EXPECT_THAT(folder_.Read("out"), HasSubstr("dram__bytes.sum"));
}

TEST_F(GpuTraceTest, LeavesNothingLockedWhenKilled) {
  EXPECT_EQ(
      RunInTree(
          folder_,
          absl::StrCat(
              "sh -c 'fftprof trace -o t.fftprof -- known_counts healthy & sleep 1.5; kill -9 $!; ",
              kOwnProfiler, "; status=$?; sleep 1; exit $status'")),
      0);
}

}  // namespace
}  // namespace fftprof
