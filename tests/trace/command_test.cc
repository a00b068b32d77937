// What `fftprof trace` does to a command that has nothing to do with CUDA.
#include <csignal>

#include <absl/strings/str_cat.h>

#include "core/base/text.h"
#include "core/capture/capture.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

namespace fftprof {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(TracedCommand, KeepsItsArgumentsStreamsAndStatus) {
  const Scratch folder;
  const Outcome outcome = Shell(folder, R"(echo input | fftprof trace -- sh -c \
      'cat; printf "<%s>" "$@"; echo oops >&2; exit 42' sh -o '' '[a,b]' -- ++ --help)");
  EXPECT_EQ(outcome.status, 42);
  EXPECT_EQ(outcome.out, "input\n<-o><><[a,b]><--><++><--help>");
  EXPECT_THAT(outcome.err, StartsWith("oops\n"));
  EXPECT_EQ(Must(ReadCapture(folder / "trace.fftprof")).program->exit_status(), 42);
}

TEST(TracedCommand, KeepsItsDescriptorsAndSignalSettings) {
  const Scratch folder;
  const auto state = [&](const char* launcher) {
    return Shell(folder, absl::StrCat("trap '' HUP PIPE CHLD\n", launcher,
                                      " grep -E '^Sig(Blk|Ign)' /proc/self/status\n", launcher,
                                      " ls /proc/self/fd 7</dev/null"))
        .out;
  };
  EXPECT_THAT(state(""), HasSubstr("SigIgn"));
  EXPECT_EQ(state("fftprof trace --"), state(""));
}

TEST(TracedCommand, DiesOfItsOwnSignal) {
  const Scratch folder;
  const Outcome outcome = Shell(folder, "LC_ALL=C xargs fftprof trace -- sh -c 'kill -TERM $$'");
  EXPECT_THAT(outcome.err, HasSubstr(absl::StrCat("fftprof: terminated by signal ", SIGTERM)));
}

TEST(TracedCommand, SignalsTheParentThatItWouldHaveHad) {
  const Outcome outcome = Shell(Scratch(), R"(trap 'echo got it' USR1
      fftprof trace -- sh -c 'kill -USR1 $PPID; sleep 0.5; echo alive')");
  EXPECT_EQ(outcome.out, "alive\ngot it\n");
}

TEST(TracedCommand, KeepsTheTerminalInAGroupOfItsOwn) {
  if (!IsInstalled("script")) GTEST_SKIP() << "needs script";
  const Scratch folder;
  folder.Write("job",
               "set -m; fftprof trace -- timeout 20 sh -c 'read x; echo got $x'; echo status $?");
  const std::string out = Shell(folder, "echo typed | script -qc 'bash job' /dev/null").out;
  EXPECT_THAT(out, HasSubstr("got typed"));
  EXPECT_THAT(out, HasSubstr("status 0"));
}

TEST(TracedCommand, MayHaveStreamsThatAreClosed) {
  const Scratch folder;
  EXPECT_EQ(Shell(folder, "fftprof trace -o t.fftprof -- test ! -e /proc/self/fd/2 2>&-").status,
            0);
  EXPECT_TRUE(Must(ReadCapture(folder / "t.fftprof")).complete);
  EXPECT_EQ(Shell(folder, R"(
      mkfifo p; fftprof trace -- sh -c 'exec >&-; while [ ! -e ended ]; do sleep 0.05; done' >p &
      timeout 20 cat p; status=$?; touch ended; wait; exit $status)")
                .status,
            0);
}

TEST(TracedCommand, KeepsAnExistingPreloadFirst) {
  const Outcome outcome =
      Shell(Scratch(), "LD_PRELOAD=libz.so.1 fftprof trace -- printenv LD_PRELOAD");
  EXPECT_THAT(outcome.out, StartsWith("libz.so.1:/"));
}

TEST(TracedCommand, ThatIsOneOfNvidiasToolsFindsItsVariableFree) {
  const Outcome outcome = Shell(Scratch(), R"sh(cp "$(command -v env)" ncu
      for tool in env ./ncu; do fftprof trace -- $tool | grep -c _INJECTION64_PATH; done)sh");
  EXPECT_EQ(outcome.out, "2\n0\n");
}

TEST(TracedCommand, ThatOutlivesFftprofIsTracedFromAFolderThatPreloadCannotName) {
  const Outcome outcome =
      Shell(Scratch(), absl::StrCat("mkdir 'a b:c'; cp ", ShellWord(FFTPROF_BINARY_DIR),
                                    R"(/libexec/fftprof/*.so 'a b:c'
      mkfifo ended maps
      TMPDIR=$PWD FFTPROF_WORKER_DIR='a b:c' fftprof trace -- sh -c '(cat ended; cat /proc/self/maps >maps) 2>err &'
      : >ended; cat maps; cat err >&2)"));
  EXPECT_THAT(outcome.out, HasSubstr("a b:c/libfftprof-tracer.so"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("LD_PRELOAD")));
}

TEST(TracedCommand, ThatCannotRunGetsAClearErrorAndNoCapture) {
  const Scratch folder;
  folder.Write("train.py", "print()\n");
  for (const auto& [command, cause] :
       {std::pair{"", "trace needs a command"},
        {"-- no-such-program", "cannot run 'no-such-program': command not found"},
        {"train.py", "write ./train.py"},
        {"./train.py", "name its interpreter first"},
        {"'python train.py'", "as separate words"},
        {"-o report.html -- true", "looks like a report"},
        {"-o train.py -- true", "is not a capture"}}) {
    const Outcome outcome = Shell(folder, absl::StrCat("fftprof trace ", command));
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_EQ(Shell(folder, "ls").out, "train.py\n");
}

TEST(TracedCommand, ThatFailsAtOnceLeavesAnEarlierCapture) {
  const Scratch folder;
  std::filesystem::copy(FixturePath("cpu"), folder / "old.fftprof");
  EXPECT_EQ(Shell(folder, "fftprof trace -o old.fftprof -- false").status, 1);
  EXPECT_FALSE(Must(ReadCapture(folder / "old.fftprof")).program);
  EXPECT_EQ(Shell(folder, "fftprof trace -o old.fftprof -- true").status, 0);
  EXPECT_TRUE(Must(ReadCapture(folder / "old.fftprof")).program);
}

TEST(TracedCommand, ThatSucceedsStillFailsWithoutItsCapture) {
  for (const auto& [own, status] : {std::pair{0, 1}, {42, 42}}) {
    const Outcome outcome = Shell(
        Scratch(),
        absl::StrCat("mkdir d; fftprof trace -o d/t.fftprof -- sh -c 'rm -r d; exit ", own, "'"));
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr("error: cannot write d/t.fftprof"));
  }
}

TEST(TracedCommand, KeepsOtherWritersOffItsCaptureAcrossCheckpoints) {
  const Scratch folder;
  const Outcome outcome = Shell(folder, R"(
      fftprof trace -o t.fftprof -- sh -c 'until [ -e ended ]; do sleep 0.05; done' &
      until fftprof report t.fftprof &>/dev/null; do sleep 0.1; done
      until ! flock -n -s t.fftprof true; do sleep 0.1; done
      for second in 'trace -o t.fftprof -- echo ran' {run,sweep,advise}' --size 8 -o t.fftprof'; do
        fftprof $second; echo $?
      done
      touch ended; wait $!; echo $? *.fftprof)");
  EXPECT_EQ(outcome.out, "2\n2\n2\n2\n0 t.fftprof\n");
  EXPECT_THAT(outcome.err, HasSubstr("another fftprof is still writing it"));
  EXPECT_TRUE(Must(ReadCapture(folder / "t.fftprof")).complete);
}

TEST(TracedCommand, ThatIsLinkedWithMuslRunsAsItWouldUntraced) {
  if (!IsInstalled("musl-gcc")) GTEST_SKIP() << "needs musl-gcc";
  const Scratch folder;
  folder.Write("p.c", "#include <stdio.h>\nint main(void) { return puts(\"done\") < 0; }\n");
  EXPECT_EQ(Shell(folder, "musl-gcc p.c -o p && fftprof trace -- sh -c './p 2>&1; echo $?'").out,
            "done\n0\n");
}

TEST(TracedCommand, FindsItsOwnSymbolsWhoseNamesResembleThoseOfHooks) {
  const Scratch folder;
  folder.Write("m.cc", R"(extern "C" { int FftprofOwn = 1, cufftOwn = 2, fftw_own = 3; })");
  folder.Write("p.cc", R"(#include <dlfcn.h>
      int main(int, char** names) {
        void* module = dlopen("./m.so", RTLD_NOW);
        while (*++names) if (!dlsym(module, *names) || dlerror()) return 7;
      })");
  const std::string compile = ShellWord(FFTPROF_COMPILER);
  const Outcome outcome =
      Shell(folder, absl::StrCat(compile, " -shared -fPIC m.cc -o m.so && ", compile,
                                 " p.cc -o p -ldl && "
                                 "fftprof trace -- ./p FftprofOwn cufftOwn fftw_own"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(TracedCommand, NeedsNoMoreThanTheGlibcOfRhel8) {
  if (kSanitized) GTEST_SKIP() << "sanitizers need this system's glibc";
  const Outcome outcome = Shell(Scratch(), absl::StrCat("cd ", ShellWord(FFTPROF_BINARY_DIR), R"(
      { readelf -V libexec/fftprof/*-{tracer,preload}.so lib/libfftprof.so | grep -o 'GLIBC[A-Z_0-9.]*'; echo GLIBC_2.28; } |
        sort -uV | tail -n 2)"));
  EXPECT_THAT(outcome.out, testing::MatchesRegex("GLIBC_2[.0-9]+\nGLIBC_2.28\n"));
}

TEST(TracedCommand, StaysOutOfAnAnonymousCapture) {
  const Scratch folder;
  EXPECT_EQ(Shell(folder, "fftprof trace --anonymous -o t.fftprof -- echo secret").status, 0);
  EXPECT_THAT(folder.Read("t.fftprof"), Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace fftprof
