#include <filesystem>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/text.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

namespace fftprof {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class RunTest : public testing::Test {
 protected:
  Outcome Do(const std::string& command) { return Shell(scratch_, command); }
  Scratch scratch_;
};

TEST_F(RunTest, WithoutAGpuItProfilesFftwAndSaysSo) {
  const Outcome run = Do("fftprof run --size 1k --batch 4");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out,
              AllOf(StartsWith("c2c-f32-1024-b4 on "), HasSubstr("FFTW on the CPU, not a GPU"),
                    HasSubstr("On the CPU: "), HasSubstr("modelled")));
  EXPECT_EQ(Do("fftprof report c2c-f32-1024-b4.fftprof").out, run.out);
}

TEST_F(RunTest, FlagsOverrideTheProblemAndCsvIsAloneOnStandardOutput) {
  const Outcome run =
      Do("fftprof run r2c-f64-16x16-b9 --batch 2 --in-place --scenario resident --backend fftw "
         "--format csv -o out");
  const std::vector<CsvRow> rows = ParseCsv(run.out);
  EXPECT_THAT(Column(rows, "problem"), ElementsAre("r2c-f64-16x16-b2-inplace"));
  EXPECT_GT(std::stod(rows.at(0).at("wall_us")), 0);
  EXPECT_THAT(run.err, HasSubstr("Capture: out"));
}

// Each measurement checks its output against a direct convolution.
TEST_F(RunTest, AConvolutionIsAProblemOfEachCommand) {
  const Outcome sweep =
      Do("fftprof sweep --size 60,8x15 --type c2c,r2c --batch 3 --convolve --scenario resident "
         "--cpu-plan-seconds 0 --format csv");
  EXPECT_THAT(Column(ParseCsv(sweep.out), "problem"),
              testing::UnorderedElementsAre("c2c-f32-60-b3-conv", "c2c-f32-8x15-b3-conv",
                                            "r2c-f32-60-b3-conv", "r2c-f32-8x15-b3-conv"))
      << sweep.err;
  EXPECT_THAT(Do("fftprof run c2c-f64-32-conv-inplace").out,
              StartsWith("c2c-f64-32-b1-conv-inplace"));
  EXPECT_THAT(Column(ParseCsv(Do("fftprof advise c2c-f32-61-b4-conv --budget 3 --format csv").out),
                     "problem"),
              testing::Each(HasSubstr("-conv")));
}

TEST_F(RunTest, WisdomIsKeptBetweenRuns) {
  const std::string command = "fftprof run --size 64 --cpu-plan-seconds 60 --format json";
  EXPECT_THAT(Do(command).out, HasSubstr(R"("plan_cache": "cold")"));
  EXPECT_THAT(Do(command).out, HasSubstr(R"("plan_cache": "warm")"));
}

TEST_F(RunTest, AnEstimatedPlanClaimsNoWisdom) {
  EXPECT_THAT(Do("fftprof run --size 65536 --cpu-plan-seconds 0.002 --format json").out,
              AllOf(HasSubstr(R"("hit_time_limit": true)"), HasSubstr("Raise --cpu-plan-seconds"),
                    testing::Not(HasSubstr("plan_cache"))));
}

TEST_F(RunTest, AnAnonymousCaptureHasNoHostOrCommandLine) {
  Do("fftprof run --size 8 --anonymous -o a");
  const Capture capture = Must(ReadCapture(scratch_ / "a"));
  EXPECT_FALSE(capture.run.has_host());
  EXPECT_THAT(capture.run.arguments(), IsEmpty());
}

TEST_F(RunTest, BadInputIsNamedAndLeavesNothingBehind) {
  for (const auto& [arguments, cause] :
       {std::pair{"run", "give a size"},
        {"run --size 0", "is zero"},
        {"run --size=-8", "negative"},
        {"run --size -8", "negative"},
        {"run --size 2^70", "overflows"},
        {"run --size 2x2x2x2", "4 dimensions"},
        {"run --size 1000 --precision f16", "power of two"},
        {"run --size 8 --precision f16", "needs cuFFT"},
        {"run --size 8 --device 99", "no device 99"},
        {"run --size 8 -o absent/x", "cannot write the capture absent/x"},
        {"run --size 1M --batch 2^30", "would fit"},
        {"run --size 8 --scenario warm", "unknown scenario"},
        {"run --size 8 --format xml", "xml"},
        {"run --size 8 --cpu-threads 99999", "CPUs that this process may use"},
        {"run --size 8 --backend fftw --no-cpu", "cannot go with"},
        {"sweep --size 1..2^40+1", "at most 100000"},
        {"sweep --from absent", "cannot read absent"},
        {"sweep --resume absent", "cannot resume"},
        {"report absent", "No such file"},
        {"report /bin/sh", "/bin/sh: not an fftprof capture"},
        {"frobnicate", "unknown command 'frobnicate'; expected one of run, sweep"},
        {"swep --size 4", "did you mean sweep?"},
        {"profile ./solver", "did you mean trace?"},
        {"python app.py 'a b'", "`fftprof trace -- python app.py 'a b'`"},
        {"-- app.py", "`fftprof trace -- python app.py`"},
        {"run /bin/sh", "`fftprof trace -- /bin/sh`"},
        {"advise -- sh job", "`fftprof trace -- sh job`"},
        {"512x512 --batch 2", "`fftprof run --size 512x512 --batch 2`"},
        {"c2c-f32-8", "`fftprof run c2c-f32-8`"},
        {"run --size 64 --dtype complex64", "--type c2c --precision f32"},
        {"sweep --shape=8x8", "no flag --shape; use --size"},
        {"run --size 8 --inplace", "use --in-place"},
        {"run --size 8 -o r.html", "looks like a report"},
        {"sweep --size 8 -o r.csv", "looks like a report"},
        {"report c -o r.pdf", "no .pdf files"}}) {
    const Outcome run = Do(absl::StrCat("fftprof ", arguments));
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr(cause)) << arguments;
    EXPECT_EQ(run.out + Do("ls").out, "") << arguments;
  }
}

TEST_F(RunTest, InsistingOnAMissingGpuFails) {
  const Outcome run = Do("fftprof run --size 8 --backend cufft");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("--backend cufft needs a GPU"));
}

TEST_F(RunTest, ATerminalShowsProgress) {
  if (!IsInstalled("script")) GTEST_SKIP() << "needs script";
  EXPECT_THAT(Do("TERM=xterm script -qc 'fftprof run --size 8' /dev/null").out,
              HasSubstr(" s] measuring the CPU's roofs"));
}

TEST_F(RunTest, DoctorSaysWhatWorks) {
  const Outcome run = Do("fftprof doctor");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, AllOf(HasSubstr("missing  GPU"), HasSubstr("ok       FFTW")));
  const Outcome broken = Do("FFTPROF_WORKER_DIR=. fftprof doctor");
  EXPECT_EQ(broken.status, 1);
  EXPECT_THAT(broken.out, HasSubstr("BROKEN   FFTW"));
}

}  // namespace
}  // namespace fftprof
