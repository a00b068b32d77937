#include "profiler/collector/foreground.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace fftprof::collector {

Foreground::Foreground(pid_t child)
    : child_(child), terminal_(getpgrp() == getpid() ? open("/dev/tty", O_RDWR | O_CLOEXEC) : -1) {}

Foreground::~Foreground() {
  if (!terminal_.valid() || tcgetpgrp(terminal_.get()) != child_) return;
  const sighandler_t before = std::signal(SIGTTOU, SIG_IGN);
  tcsetpgrp(terminal_.get(), getpgrp());
  std::signal(SIGTTOU, before);
}

void Foreground::Follow() {
  if (!terminal_.valid() || getpgid(child_) != child_) return;
  const auto lend = [&] {
    return tcgetpgrp(terminal_.get()) == getpgrp() && tcsetpgrp(terminal_.get(), child_) == 0;
  };
  // It may have tried to read, and been stopped, in the meantime.
  if (lend()) kill(-child_, SIGCONT);
  siginfo_t change{};
  if (waitid(P_PID, child_, &change, WSTOPPED | WNOHANG) != 0 || change.si_pid != child_ ||
      change.si_status == SIGSTOP)
    return;
  kill(0, change.si_status);
  lend();
  kill(-child_, SIGCONT);
}

}  // namespace fftprof::collector
