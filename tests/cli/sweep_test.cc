// Sweeps, mostly on tests/support/fake_gpu_worker.cc, whose batches from 901 misbehave.
#include <csignal>
#include <filesystem>
#include <set>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/text.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

namespace fftprof {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class SweepTest : public testing::Test {
 protected:
  Outcome Do(const std::string& command, const std::string& gpu = "h100-tiny") {
    return ShellWithFakeGpu(scratch_, FixturePath(gpu), command);
  }

  // Sends the signal once the fake worker hangs. Job control keeps SIGINT from being ignored.
  Outcome Interrupt(const std::string& command, int signal) {
    return Do(
        absl::StrCat("rm -f hung; set -m; ", command,
                     " &\nuntil [ -e hung ]; do kill -0 $! || exit 99; sleep 0.02; done; kill -",
                     signal, " $!; wait $!"));
  }

  std::vector<std::string> Measured(const std::string& name) {
    std::vector<std::string> problems;
    for (const pb::Measurement& measurement : Must(ReadCapture(scratch_ / name)).measurements)
      problems.push_back(measurement.problem());
    return problems;
  }

  Scratch scratch_;
};

TEST_F(SweepTest, SetsVkfftBesideCufftOrSaysThatThereIsNone) {
  const std::string both = "fftprof sweep --size 64,127 --no-cpu --backend both -o s";
  EXPECT_THAT(Do("FAKE_GPU_VKFFT=1.2.26 " + both).out, HasSubstr("VkFFT against cuFFT"));
  std::set<std::string> measured;
  for (const CsvRow& row : ParseCsv(Do("fftprof report s --format csv").out))
    measured.insert(row.at("backend") + " " + row.at("problem"));
  EXPECT_THAT(measured, testing::ElementsAre("cufft c2c-f32-127-b1", "cufft c2c-f32-64-b1",
                                             "vkfft c2c-f32-127-b1", "vkfft c2c-f32-64-b1"));
  for (const char* command : {"fftprof compare s s", "fftprof predict s --gpu a100"})
    EXPECT_THAT(Do(command).err, HasSubstr("only cuFFT's")) << command;
  const Outcome without = Do(both);
  EXPECT_EQ(without.status, 1);
  EXPECT_THAT(without.err, HasSubstr("VkFFT"));
}

TEST_F(SweepTest, ReadsAListOnTheCpu) {
  scratch_.Write("list", "\xEF\xBB\xBF# shapes\r\n16\r\n\r\n4X4\r\n");
  const Outcome run =
      Do("fftprof sweep --from list --type c2c,r2c --elements 64 --backend fftw --scenario "
         "resident --format csv");
  EXPECT_THAT(Column(ParseCsv(run.out), "problem"),
              ElementsAre("c2c-f32-16-b4", "r2c-f32-16-b4", "c2c-f32-4x4-b4", "r2c-f32-4x4-b4"));
}

TEST_F(SweepTest, GoesOnPastCrashesErrorsAndProblemsThatDoNotFit) {
  const Outcome run =
      Do("ulimit -c 0; fftprof sweep --size 256 --batch 1,901,902,5000,2 --no-cpu -o s");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(Measured("s"), ElementsAre("c2c-f32-256-b1", "c2c-f32-256-b2"));
  EXPECT_THAT(Column(ParseCsv(Do("fftprof report s --format csv").out), "error"),
              AllOf(Contains(HasSubstr("(Segmentation fault): last words")),
                    Contains(HasSubstr("CUFFT_EXEC_FAILED")),
                    Contains(HasSubstr("--batch 1000 would fit"))));
}

TEST_F(SweepTest, ASignalKeepsWhatIsFinishedAndResumeCompletesIt) {
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    const std::string name = absl::StrCat("s", signal);
    EXPECT_EQ(
        Interrupt("fftprof sweep --size 256 --batch 1,903,2 --no-cpu -o " + name, signal).status,
        128 + signal);
    EXPECT_THAT(Measured(name), ElementsAre("c2c-f32-256-b1"));
    EXPECT_THAT(Do("fftprof report " + name).out, HasSubstr("fftprof sweep --resume " + name));
    EXPECT_EQ(Do("fftprof sweep --resume " + name).status, 0);
    EXPECT_THAT(Measured(name),
                ElementsAre("c2c-f32-256-b1", "c2c-f32-256-b903", "c2c-f32-256-b2"));
  }
}

TEST_F(SweepTest, TheSameCommandCanBeRequeued) {
  const std::string command = "fftprof sweep --size 256 --batch 1,903 --no-cpu --resume -o s";
  Interrupt(command, SIGKILL);
  EXPECT_EQ(Do(command).status, 0);
  const std::string finished = scratch_.Read("s");
  EXPECT_THAT(Measured("s"), SizeIs(2));
  EXPECT_EQ(Do(command).status, 0);
  EXPECT_EQ(scratch_.Read("s"), finished);
}

TEST_F(SweepTest, ResumeRefusesOtherWorkAndOtherMachines) {
  Interrupt("fftprof sweep --size 256 --batch 1,903 --no-cpu -o s", SIGKILL);
  const std::string before = scratch_.Read("s");
  EXPECT_THAT(Do("fftprof sweep --size 512 --no-cpu --resume s").err,
              HasSubstr("other problems or settings"));
  EXPECT_THAT(Do("fftprof sweep --resume s", "h200-counted").err,
              HasSubstr("this machine has NVIDIA H200"));
  EXPECT_EQ(scratch_.Read("s"), before);
}

TEST_F(SweepTest, AnInterruptedSweepLeavesTheCaptureItWasToReplace) {
  Do("fftprof sweep --size 8,16 --no-cpu -o s");
  Interrupt("fftprof sweep --size 128 --batch 1,903 --no-cpu -o s", SIGINT);
  EXPECT_THAT(Interrupt("fftprof sweep --size 256 --batch 1,903 --no-cpu -o s", SIGINT).err,
              HasSubstr("--resume s`"));
  EXPECT_THAT(Measured("s"), ElementsAre("c2c-f32-8-b1", "c2c-f32-16-b1"));
  Do("fftprof sweep --resume s");
  EXPECT_THAT(Measured("s"), ElementsAre("c2c-f32-256-b1", "c2c-f32-256-b903"));
}

TEST_F(SweepTest, AnAbandonedSweepNeverReplacesANewerOne) {
  Do("fftprof sweep --size 8 --no-cpu -o s");
  Interrupt("fftprof sweep --size 256 --batch 1,903 --no-cpu -o s", SIGINT);
  Do("sleep 0.05; fftprof sweep --size 16 --no-cpu -o s; fftprof sweep --resume s");
  EXPECT_THAT(Measured("s"), ElementsAre("c2c-f32-16-b1"));
}

TEST_F(SweepTest, AJobKilledBeforeItsFirstRecordStartsAfresh) {
  Do("head -c 12 \"$FAKE_GPU_CAPTURE\" > s");
  EXPECT_THAT(Do("fftprof sweep --resume s").err, HasSubstr("before it recorded anything"));
  EXPECT_EQ(Do("fftprof sweep --size 8 --no-cpu --resume -o s").status, 0);
  EXPECT_THAT(Measured("s"), ElementsAre("c2c-f32-8-b1"));
}

TEST_F(SweepTest, SlowBaselinesAreExtrapolatedOrSkippedAndLabelled) {
  scratch_.Write("list", "c2c-f32-16384-b1000\nc2c-f32-2^23-b1\n");
  const std::vector<CsvRow> rows =
      ParseCsv(Do("fftprof sweep --from list --cpu-threads 1 --cpu-plan-seconds 0 --scenario "
                  "resident --format csv")
                   .out);
  EXPECT_THAT(Column(rows, "extrapolated"), Contains("true"));
  EXPECT_THAT(Column(rows, "baseline_for"), Contains("c2c-f32-16384-b1000"));
  EXPECT_THAT(Column(rows, "error"), Contains("FFTW would need more than --cpu-budget 0.5"));
}

TEST_F(SweepTest, DeniedCountersFailOnlyWhenInsistedOn) {
  const std::string command = "fftprof run --size 256 --batch 904 --no-cpu --format csv";
  const Outcome run = Do(command);
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(Column(ParseCsv(run.out), "bytes_source"), AllOf(Not(IsEmpty()), Each("model")));
  EXPECT_THAT(run.err, HasSubstr("permission is denied"));
  EXPECT_EQ(Do(command + " --counters on").status, 1);
}

}  // namespace
}  // namespace fftprof
