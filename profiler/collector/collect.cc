#include "profiler/collector/collect.h"

#include <sys/wait.h>
#include <unistd.h>

#include "core/status.h"
#include "profiler/collector/child.h"
#include "profiler/collector/environment.h"
#include "profiler/collector/foreground.h"
#include "profiler/collector/inbox.h"

namespace fftprof::collector {
namespace {

constexpr int kReadEveryMs = 10;
constexpr int64_t kCheckpointEveryNs = 750'000'000;
constexpr int64_t kQuietCheckpointEveryNs = 30'000'000'000;

// A copy of this process finishes the totals and writes them. So a checkpoint is whole, and a slow
// disk cannot hold the program up.
class Checkpoints {
 public:
  Checkpoints() = default;
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  ~Checkpoints() {
    if (writing_ > 0) waitpid(writing_, nullptr, 0);
  }

  // `progress` changes with each event. While there are none, only the run's length grows.
  template <typename Write>
  void WriteIfDue(int64_t progress, Write write) {
    const int64_t every_ns = progress == progress_ ? kQuietCheckpointEveryNs : kCheckpointEveryNs;
    if (wire::Now() - last_ns_ < every_ns || (writing_ > 0 && !Reap(writing_))) return;
    last_ns_ = wire::Now();
    progress_ = progress;
    writing_ = fork();
    if (writing_ == 0) _exit(write().ok() ? 0 : 1);
  }

 private:
  pid_t writing_ = 0;
  int64_t progress_ = -1;
  int64_t last_ns_ = wire::Now();
};

}  // namespace

absl::Status WriteProgram(const pb::Run& run, pb::Program program, CaptureWriter& writer) {
  if (run.settings().anonymous()) {
    program.clear_command();
    for (pb::TracedGpu& gpu : *program.mutable_gpus()) gpu.mutable_gpu()->clear_uuid();
  }
  std::vector<pb::Record> records(2);
  *records[0].mutable_run() = run;
  *records[1].mutable_program() = std::move(program);
  return writer.Rewrite(std::move(records));
}

absl::StatusOr<Collected> Collect(const std::vector<std::string>& command, const pb::Run& run,
                                  CaptureWriter& writer) {
  ASSIGN_OR_RETURN(const std::unique_ptr<TracerPath> tracer, TracerPath::Find());
  SignalRelay signals;
  Totals totals(wire::Now());
  totals.program.mutable_command()->Add(command.begin(), command.end());
  ASSIGN_OR_RETURN(const std::unique_ptr<Inbox> inbox, Inbox::Open(totals));
  ASSIGN_OR_RETURN(
      const pid_t child,
      StartChild(command, TracerVariables(tracer->get(), inbox->socket_name()), signals));
  LeaveStreamsToChild();
  Foreground foreground(child);
  Checkpoints checkpoints;
  std::optional<int> status;
  while (!(status = Reap(child))) {
    signals.Wait(inbox->Read() ? 0 : kReadEveryMs, child);
    foreground.Follow();
    if (!writer.can_rewrite()) continue;
    checkpoints.WriteIfDue(inbox->bytes_read(), [&] {
      totals.program.set_duration_ns(totals.SinceStart(wire::Now()));
      inbox->Abandon();
      return WriteProgram(run, totals.Finish(), writer);
    });
  }
  totals.program.set_duration_ns(totals.SinceStart(wire::Now()));
  inbox->Close();
  Collected collected{totals.Finish(), *status};
  WIFSIGNALED(*status) ? collected.program.set_signal(WTERMSIG(*status))
                       : collected.program.set_exit_status(WEXITSTATUS(*status));
  return collected;
}

}  // namespace fftprof::collector
