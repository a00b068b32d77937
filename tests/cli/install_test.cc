// What is installed and packed, used outside the checkout.
#include <absl/strings/str_cat.h>

#include "core/base/text.h"
#include "tests/support/shell.h"

namespace fftprof {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Installed : public testing::Test {
 protected:
  Outcome Do(const std::string& script) {
    const std::filesystem::path cmake = FFTPROF_CMAKE;
    Outcome outcome =
        Shell(folder_, absl::StrCat("set -e; PATH=", ShellWord(cmake.parent_path().string()),
                                    ":$PATH build=", ShellWord(FFTPROF_BINARY_DIR), "\n", script));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome;
  }

  void Install() { Do("cmake --install \"$build\" --prefix \"$PWD/here\"; mv here 'a tree'"); }

  void ExpectToWork(const std::string& tree) {
    const std::string fftprof = tree + "/bin/fftprof ";
    EXPECT_THAT(Do(fftprof + "run --size 64 --cpu-plan-seconds 0").out, HasSubstr("On the CPU: "));
    EXPECT_THAT(Do(fftprof + "trace -- cat /proc/self/maps").out,
                Not(HasSubstr(FFTPROF_BINARY_DIR "/libexec")));
    if (!FFTPROF_HAVE_CUDA) return;
    EXPECT_THAT(Do(fftprof + "trace -- traced_program loop 12").err, HasSubstr("12 calls of 1"));
    EXPECT_THAT(Do(fftprof + "doctor").out, Not(HasSubstr("shared libraries")));
  }

  // What bash offers for the last word.
  std::string Completed(const std::string& words) {
    return Do(absl::StrCat("eval \"$(fftprof completion bash)\"; COMP_WORDS=(", words, R"sh()
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _fftprof || true; echo -n "${COMPREPLY[*]}")sh"))
        .out;
  }

  Scratch folder_;
};

TEST_F(Installed, ATreeRunsAfterBeingMoved) {
  Install();
  ExpectToWork("'a tree'");
}

TEST_F(Installed, TheTarballRuns) {
  Do("cpack --config \"$build/CPackConfig.cmake\" -G TGZ -B packed; tar xf packed/*.tar.gz");
  ExpectToWork("fftprof-*");
}

TEST_F(Installed, TheDebianPackageRuns) {
  if (!IsInstalled("dpkg-shlibdeps") || std::getenv("CONDA_PREFIX") != nullptr)
    GTEST_SKIP() << "needs dpkg-dev, and Debian's libraries";
  EXPECT_THAT(Do("cpack --config \"$build/CPackConfig.cmake\" -G DEB -B packed\n"
                 "dpkg-deb -x packed/*.deb root; dpkg-deb -f packed/*.deb Depends")
                  .out,
              HasSubstr("zlib1g"));
  ExpectToWork("root/usr");
}

TEST_F(Installed, TheExampleBuildsAgainstThePackage) {
  if (!FFTPROF_HAVE_CUDA || kSanitized) GTEST_SKIP() << "needs a CUDA toolkit, and no sanitizer";
  Install();
  Do("cmake -G Ninja -S 'a tree/share/doc/fftprof/examples/own_kernel' -B example "
     "-DCMAKE_PREFIX_PATH=\"$PWD/a tree\" -DCMAKE_CUDA_COMPILER=" +
     ShellWord(FFTPROF_NVCC) + "; cmake --build example");
  EXPECT_THAT(Do("ldd example/own_kernel").out, HasSubstr("a tree/lib/libfftprof.so.0"));
}

TEST_F(Installed, TheLibraryServesCAndShowsNothingOfItsInsides) {
  if (kSanitized) GTEST_SKIP() << "needs a build without sanitizers";
  Install();
  folder_.Write("use.c", R"(#include <stdio.h>
      #include <fftprof/c_api.h>
      int main(void) {
        const char* report;
        fputs(FftprofStart("c.fftprof", FFTPROF_ANONYMOUS), stdout);
        FftprofEnd(FftprofBegin("r2c-f64-2^4", 11, NULL, 0, NULL, NULL, NULL));
        fputs(FftprofFinish(NULL, &report, NULL), stdout);
        return fputs(report, stdout) < 0;
      })");
  EXPECT_THAT(Do(ShellWord(FFTPROF_COMPILER) +
                 " -x c -std=c99 -Wall -Werror use.c -I'a tree/include' "
                 "-L'a tree/lib' -lfftprof; LD_LIBRARY_PATH='a tree/lib':$LD_LIBRARY_PATH ./a.out")
                  .out,
              AllOf(testing::StartsWith("Recording of a program"),
                    HasSubstr("r2c-f64-16-b1 (declared): bound not established")));
  EXPECT_EQ(Do("nm -DCj --defined-only 'a tree/lib/libfftprof.so'").out,
            "FftprofBegin\nFftprofEnd\nFftprofFinish\nFftprofStart\n");
  const auto foreign = testing::ContainsRegex("absl|protobuf|cupti|cuda|fftw|stdc\\+\\+");
  EXPECT_THAT(Do("readelf -d 'a tree/lib/libfftprof.so' | grep NEEDED").out, Not(foreign));
  EXPECT_THAT(Do("grep -rh '#include' 'a tree/include'").out, Not(foreign));
}

TEST_F(Installed, TheManualHasEveryFlagAndNoWarning) {
  if (!IsInstalled("groff")) GTEST_SKIP() << "needs groff";
  const Outcome manual = Do("groff -man -ww -Tascii -P-cbou -rLL=200n \"$build/share/fftprof.1\"");
  EXPECT_EQ(manual.err, "");
  EXPECT_THAT(manual.out, AllOf(HasSubstr("--shard auto|K/N"), HasSubstr("--fail-on-regression"),
                                HasSubstr("fftprof sweep --size 2^6..2^22")));
}

TEST_F(Installed, BashCompletesCommandsFlagsAndValues) {
  EXPECT_EQ(Completed("fftprof sw"), "sweep");
  EXPECT_EQ(Completed("fftprof sweep --sh"), "--shard");
  EXPECT_EQ(Completed("fftprof run --backend ''"), "auto cufft fftw mkl vkfft both");
  EXPECT_EQ(Completed("fftprof predict x --gpu h200-"), "h200-nvl");
  EXPECT_EQ(Completed("fftprof run --format = ht"), "html");
  EXPECT_EQ(Completed("fftprof sweep --type c2c,r"), "c2c,r2c");
  EXPECT_EQ(Completed("fftprof report ''"), "");
  EXPECT_EQ(Completed("fftprof trace -- python --he"), "");
}

TEST_F(Installed, ZshAndFishCompleteToo) {
  if (!IsInstalled("zsh") || !IsInstalled("fish")) GTEST_SKIP() << "needs zsh and fish";
  folder_.Write("typist", R"sh(zmodload zsh/zpty; zpty user zsh -f
      zpty -w user 'source <(fftprof completion zsh); fftprof() { echo "ran $*." }'
      zpty -w user $'fftprof sw\t--back\tff\t'
      zpty -r user seen '*ran [sw]*.*'; print -r -- $seen)sh");
  EXPECT_THAT(Do("HOME=$PWD TERM=dumb timeout 100 zsh -f typist").out,
              HasSubstr("ran sweep --backend=fftw."));
  EXPECT_THAT(Do("HOME=$PWD fish -c 'fftprof completion fish | source; complete -C \"fftprof run "
                 "--backend f\"'")
                  .out,
              testing::StartsWith("fftw"));
}

TEST_F(Installed, EveryHelpEndsInAnExample) {
  for (const char* command : {"", "run", "sweep", "trace", "advise", "report", "compare", "predict",
                              "import", "doctor", "completion"}) {
    EXPECT_THAT(Do(absl::StrCat("fftprof ", command, " --help")).out,
                testing::ContainsRegex(absl::StrCat("Examples:\n.*fftprof ", command)));
  }
  EXPECT_EQ(Do("fftprof help run").out, Do("fftprof run --help").out);
  EXPECT_THAT(Do("fftprof --version").out, testing::MatchesRegex("fftprof [0-9.]+\n"));
}

TEST_F(Installed, NoColorTakesTheBoldOutOfATerminal) {
  if (!IsInstalled("script")) GTEST_SKIP() << "needs script";
  const std::string show = " TERM=xterm script -qc 'fftprof predict --list-gpus' /dev/null";
  EXPECT_THAT(Do("NO_COLOR=" + show).out, HasSubstr("\x1b["));
  EXPECT_THAT(Do("NO_COLOR=1" + show).out, Not(HasSubstr("\x1b[")));
}

}  // namespace
}  // namespace fftprof
