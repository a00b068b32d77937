#include "profiler/collector/signal_relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "profiler/tracer/events.h"

namespace fftprof::collector {
namespace {

// How far apart one signal may reach fftprof and the witness.
constexpr int64_t kTogetherNs = 100'000'000;

struct Testimony {
  int64_t number;
  int64_t time_ns;
};

// It drops fftprof's name and arguments, so that `pkill fftprof` does not count as a signal to all.
[[noreturn]] void Witness(const sigset_t& signals, int output, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "signal-witness");
  const size_t arguments = ReadSmallFile("/proc/self/cmdline").value_or("").size();
  std::memset(program_invocation_name, 0, arguments);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != output) close(stream);
  }
  while (getppid() == parent) {
    const Testimony seen{sigwaitinfo(&signals, nullptr), wire::Now()};
    if (write(output, &seen, sizeof seen) < 0 && errno == EPIPE) break;
  }
  _exit(0);
}

}  // namespace

SignalRelay::SignalRelay() : on_child_before_(std::signal(SIGCHLD, SIG_DFL)) {
  // Those of job control stop and continue fftprof along with the command.
  sigfillset(&relayed_);
  for (const int own : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSEGV, SIGBUS, SIGFPE, SIGILL})
    sigdelset(&relayed_, own);
  sigprocmask(SIG_BLOCK, &relayed_, &mask_before_);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
  testimony_ = FileDescriptor(ends[0]);
  const FileDescriptor output(ends[1]);
  const pid_t parent = getpid();
  witness_ = fork();
  if (witness_ == 0) Witness(relayed_, output.get(), parent);
}

SignalRelay::~SignalRelay() {
  if (witness_ > 0) {
    kill(witness_, SIGKILL);
    waitpid(witness_, nullptr, 0);
  }
  // What came as the command ended was meant for it.
  for (const timespec now{}; sigtimedwait(&relayed_, nullptr, &now) > 0;) {
  }
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

void SignalRelay::Restore() const {
  std::signal(SIGCHLD, on_child_before_);
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

bool SignalRelay::WasWitnessed(int number) {
  const int64_t start_ns = wire::Now();
  do {
    for (Testimony seen{}; read(testimony_.get(), &seen, sizeof seen) == sizeof seen;)
      witnessed_ns_[static_cast<int>(seen.number)] = seen.time_ns;
    // fftprof may have been busy for a while when it came.
    if (std::exchange(witnessed_ns_[number], 0) > start_ns - 10 * kTogetherNs) return true;
    poll(nullptr, 0, 2);
  } while (wire::Now() - start_ns < kTogetherNs);
  return false;
}

void SignalRelay::Wait(int milliseconds, pid_t child) {
  const timespec patience{0, milliseconds * 1'000'000};
  siginfo_t about{};
  const int number = sigtimedwait(&relayed_, &about, &patience);
  // The last is a write of fftprof's own that failed.
  if (number < 0 || number == SIGCHLD || about.si_pid == getpid()) return;
  const bool witnessed = WasWitnessed(number);
  // What the command sends to its parent is meant for fftprof's.
  if (about.si_pid == child) {
    if (!witnessed) kill(getppid(), number);
    return;
  }
  if (!witnessed || getpgid(child) != getpgrp()) {
    kill(child, number);
    return;
  }
  // `timeout` signals its child and then the whole group, which the command sees as one.
  sigset_t same;
  sigemptyset(&same);
  sigaddset(&same, number);
  const timespec now{};
  sigtimedwait(&same, nullptr, &now);
}

}  // namespace fftprof::collector
