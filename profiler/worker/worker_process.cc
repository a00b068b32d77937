#include "profiler/worker/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "core/base/frame.h"
#include "core/base/status.h"
#include "core/base/stopwatch.h"
#include "core/capture/library.h"
#include "core/capture/names.h"
#include "core/problem/spelling.h"
#include "profiler/worker/watchdog.h"
#include "profiler/worker/worker_server.h"

namespace fftprof {
namespace {

namespace fs = std::filesystem;

// A copy numbered above the descriptors that the worker is given, so that placing one of those
// cannot close another.
FileDescriptor AboveWorkerSocket(const FileDescriptor& descriptor) {
  return FileDescriptor(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, kWorkerSocket + 1));
}

std::string LastOutput(int descriptor) {
  constexpr off_t kTail = 600;
  lseek(descriptor, std::max<off_t>(0, lseek(descriptor, 0, SEEK_END) - kTail), SEEK_SET);
  const std::string tail = ReadUpTo(descriptor, kTail).value_or("");
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(tail), {{"\n", " / "}});
}

// Far more than a step of that request takes on the slowest machine.
double AllowanceSeconds(const pb::Request& request) {
  const absl::StatusOr<Problem> problem = ParseProblem(request.measure().problem());
  if (!problem.ok()) return 0;
  return 10 * request.measure().settings().cpu_plan_limit_s() + NominalFlops(*problem) / 1e7 +
         static_cast<double>(DataBytes(*problem)) / 1e7;
}

}  // namespace

fs::path WorkerPath(pb::Backend backend) {
  fs::path directory = Variable("FFTPROF_WORKER_DIR");
  if (directory.empty()) {
    std::error_code error;
    directory = fs::read_symlink("/proc/self/exe", error).parent_path().parent_path() / "libexec" /
                "fftprof";
  }
  // One worker runs all libraries for the GPU, so that they share its context and its counters.
  return directory /
         absl::StrCat("fftprof-worker-",
                      Name(RunsOnGpu(backend) ? DefaultBackend(DeviceKind::kGpu) : backend));
}

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start(const fs::path& program) {
  const auto failure = [&] {
    return Failed("cannot start ", program.string(), ": ", SystemError());
  };
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) return failure();
  std::unique_ptr<WorkerProcess> worker(new WorkerProcess);
  worker->socket_ = AboveWorkerSocket(FileDescriptor(sockets[0]));
  const FileDescriptor theirs = AboveWorkerSocket(FileDescriptor(sockets[1]));
  worker->output_ = AboveWorkerSocket(FileDescriptor(memfd_create("worker-output", MFD_CLOEXEC)));
  if (!worker->socket_.valid() || !theirs.valid() || !worker->output_.valid()) return failure();

  // For a worker that stops within a reply.
  const timeval patience{.tv_sec = 30};
  setsockopt(worker->socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, worker->output_.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, worker->output_.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), kWorkerSocket);
  std::string name = program.string();
  std::array<char*, 2> arguments = {name.data(), nullptr};
  pid_t pid = 0;
  const int error = posix_spawn(&pid, name.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    errno = error;
    return failure();
  }
  worker->pid_ = pid;
  return worker;
}

WorkerProcess::~WorkerProcess() { Reap(); }

// Returns the wait status. The signal does not change that of a process already on its way out.
int WorkerProcess::Reap() {
  int status = 0;
  if (const pid_t pid = std::exchange(pid_, 0); pid > 0) {
    kill(pid, SIGKILL);
    // One that is stuck in the driver never ends, and is left behind.
    status = SIGKILL;
    for (const Stopwatch waited; waitpid(pid, &status, WNOHANG) == 0; usleep(500)) {
      if (waited.Seconds() > HangSeconds()) break;
    }
  }
  return status;
}

absl::Status WorkerProcess::ExplainDeath() {
  const int status = Reap();
  const std::string output = LastOutput(output_.get());
  if (absl::StrContains(output, "error while loading shared libraries")) {
    return Failed(output.substr(output.find("error while")),
                  "; load the CUDA module that fftprof was built with, or add the library's "
                  "folder to LD_LIBRARY_PATH. If pip installed fftprof, you can add NVIDIA's "
                  "libraries with its extra cuda12 or cuda13");
  }
  std::string how = absl::StrCat("exited with status ", WEXITSTATUS(status));
  if (WIFSIGNALED(status)) {
    how = WTERMSIG(status) == SIGKILL ? "was killed, perhaps for using too much memory"
                                      : absl::StrCat("died of signal ", WTERMSIG(status), " (",
                                                     strsignal(WTERMSIG(status)), ")");
  }
  return Failed("the measuring process ", how, output.empty() ? "" : ": ", output);
}

// Requests are far smaller than the socket's buffer, and a dead worker shows when reading.
void WorkerProcess::Send(const pb::Request& request) {
  const std::string frame = EncodeFrame(request.SerializeAsString());
  send(socket_.get(), frame.data(), frame.size(), MSG_NOSIGNAL);
}

std::optional<absl::StatusOr<pb::Reply>> WorkerProcess::Receive(int wait_ms) {
  pollfd ready{.fd = socket_.get(), .events = POLLIN};
  if (poll(&ready, 1, wait_ms) <= 0) return std::nullopt;
  const std::optional<std::string> payload = ReadFrame(socket_.get()).value_or(std::nullopt);
  pb::Reply reply;
  if (!payload || !reply.ParseFromString(*payload)) return ExplainDeath();
  if (!reply.has_error()) return reply;
  return absl::Status(static_cast<absl::StatusCode>(reply.error().code()), reply.error().message());
}

absl::StatusOr<pb::Reply> WorkerProcess::Call(const pb::Request& request, const Observer& observer,
                                              std::optional<double> deadline_s) {
  const Stopwatch stopwatch;
  Send(request);
  Watchdog watchdog(pid_, deadline_s.value_or(AllowanceSeconds(request)));
  while (observer.keep_going()) {
    if (const std::optional<std::string> how = watchdog.Check()) {
      Reap();
      return Failed("the measuring process hung and was stopped: ", *how,
                    "; if this machine is only slow, raise FFTPROF_HANG_SECONDS");
    }
    if (deadline_s && stopwatch.Seconds() > *deadline_s) {
      Reap();
      return absl::DeadlineExceededError("the measuring process ran out of time");
    }
    std::optional<absl::StatusOr<pb::Reply>> reply = Receive(100);
    if (!reply) continue;
    // A scheduler's signal reaches the worker too.
    if (pid_ == 0 && !observer.keep_going()) break;
    if (!reply->ok() || !(*reply)->has_step()) return *std::move(reply);
    watchdog.OnStep((*reply)->step());
    observer.on_step((*reply)->step());
  }
  Reap();
  return absl::CancelledError("interrupted");
}

}  // namespace fftprof
