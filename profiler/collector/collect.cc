#include "profiler/collector/collect.h"

#include <sys/wait.h>
#include <unistd.h>

#include "core/base/status.h"
#include "profiler/collector/child.h"
#include "profiler/collector/environment.h"
#include "profiler/collector/foreground.h"
#include "profiler/collector/inbox.h"
#include "profiler/collector/plan_trial.h"
#include "profiler/collector/sampling.h"
#include "profiler/collector/traced_roofs.h"

namespace fftprof::collector {
namespace {

constexpr int kReadEveryMs = 10;
constexpr int64_t kCheckpointEveryNs = 750'000'000;
constexpr int64_t kQuietCheckpointEveryNs = 30'000'000'000;
// After the selection's end, for the GPU's last records to come.
constexpr int64_t kShortestGraceNs = 300'000'000;
constexpr int64_t kLongestGraceNs = 10'000'000'000;

// A copy of this process finishes the totals and writes them. So a checkpoint is whole, and a slow
// disk cannot hold the program up.
class Checkpoints {
 public:
  explicit Checkpoints(CaptureWriter& writer) : writer_(writer) {}
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  ~Checkpoints() {
    if (writing_ > 0 && waitpid(writing_, nullptr, 0) > 0) Written();
  }

  // `progress` changes with each event. While there are none, only the run's length grows.
  template <typename Write>
  void WriteIfDue(int64_t progress, Write write) {
    const int64_t every_ns = progress == progress_ ? kQuietCheckpointEveryNs : kCheckpointEveryNs;
    if (writing_ > 0 && Reap(writing_)) Written();
    // A large capture is written less often, so that it takes a tenth of a CPU at most.
    if (wire::Now() - last_ns_ < std::max(every_ns, 10 * took_ns_) || writing_ > 0) return;
    last_ns_ = wire::Now();
    progress_ = progress;
    writing_ = fork();
    if (writing_ == 0) _exit(write().ok() ? 0 : 1);
  }

 private:
  // The lock that keeps other writers off was on the file that the checkpoint replaced.
  void Written() {
    writing_ = 0;
    took_ns_ = wire::Now() - last_ns_;
    writer_.Reopen().IgnoreError();
  }

  CaptureWriter& writer_;
  pid_t writing_ = 0;
  int64_t progress_ = -1;
  int64_t took_ns_ = 0;
  int64_t last_ns_ = wire::Now();
};

// In place of what the capture holds. For an anonymous run, without what identifies it.
absl::Status WriteProgram(const pb::Run& run, pb::Program program, CaptureWriter& writer) {
  if (run.settings().anonymous()) {
    program.clear_command();
    AnonymiseFrames(program);
    for (pb::TracedGpu& gpu : *program.mutable_gpus()) gpu.mutable_gpu()->clear_uuid();
  }
  std::vector<pb::Record> records(2);
  *records[0].mutable_run() = run;
  *records[1].mutable_program() = std::move(program);
  return writer.Rewrite(std::move(records));
}

// Reads until `goes_on`, which may wait for so many milliseconds, is false.
pb::Program Follow(Inbox& inbox, Totals& totals, const pb::Run& run, CaptureWriter& writer,
                   absl::FunctionRef<bool(int wait_ms)> goes_on) {
  // The library reads the counters over its ranges itself.
  const bool wants_samples = run.settings().counters() != pb::COUNTERS_OFF &&
                             (!totals.program.has_recording() || totals.program.attached());
  Checkpoints checkpoints(writer);
  Sampling sampling(totals, wants_samples);
  while (goes_on(inbox.Read() ? 0 : kReadEveryMs)) {
    sampling.Poll();
    if (!writer.can_rewrite()) continue;
    checkpoints.WriteIfDue(inbox.bytes_read(), [&] {
      totals.program.set_duration_ns(totals.SinceStart(wire::Now()));
      inbox.Abandon();
      return WriteProgram(run, totals.Finish(), writer);
    });
  }
  totals.program.set_duration_ns(totals.SinceStart(wire::Now()));
  inbox.Close();
  sampling.Poll();
  sampling.Finish();
  return totals.Finish();
}

}  // namespace

absl::StatusOr<Collected> Collect(const std::vector<std::string>& command, const pb::Run& run,
                                  const std::optional<pb::Selection>& selection, bool checks_data,
                                  CaptureWriter& writer,
                                  absl::FunctionRef<void(bool saved)> on_selection_end) {
  ASSIGN_OR_RETURN(const std::filesystem::path tracer, FindTracerFolder());
  SignalRelay signals;
  Totals totals(wire::Now());
  *totals.program.mutable_command() = {command.begin(), command.end()};
  if (selection) *totals.program.mutable_selection() = *selection;
  const Span limits = totals.Limits();
  ASSIGN_OR_RETURN(const std::unique_ptr<Inbox> inbox, Inbox::Open(totals));
  std::map<std::string, std::string> variables = TracerVariables(tracer, inbox->socket_name());
  variables[wire::kSelectionVariable] =
      selection ? absl::StrCat(limits.start_ns, " ", limits.end_ns, " ",
                               selection->profiler_api() ? 1 : 0, " ", selection->range())
                : "";
  variables[wire::kChecksVariable] = checks_data ? "1" : "0";
  ASSIGN_OR_RETURN(const pid_t child, StartChild(command, variables, signals));
  LeaveStreamsToChild();
  Foreground foreground(child);
  std::optional<int> status;
  const auto runs_on = [&](int wait_ms) {
    signals.Wait(wait_ms, child);
    foreground.Follow();
    return !(status = Reap(child));
  };
  Collected collected{Follow(*inbox, totals, run, writer, [&](int wait_ms) {
    return runs_on(wait_ms) && wire::Now() - limits.end_ns <
                                   (inbox->AwaitsRecords() ? kLongestGraceNs : kShortestGraceNs);
  })};
  if (!status) {
    pb::Program& program = collected.program;
    program.mutable_selection()->set_ended(true);
    program.clear_outliving_processes();
    LoadCachedRoofs(program);
    if (writer.can_rewrite()) on_selection_end(WriteProgram(run, program, writer).ok());
    while (runs_on(kReadEveryMs * 10)) {
    }
    program.mutable_selection()->set_run_ns(totals.SinceStart(wire::Now()));
  }
  collected.wait_status = *status;
  WIFSIGNALED(*status) ? collected.program.set_signal(WTERMSIG(*status))
                       : collected.program.set_exit_status(WEXITSTATUS(*status));
  return collected;
}

absl::StatusOr<pb::Program> CollectRecording(
    const std::vector<std::string>& command, bool attached, const pb::Run& run,
    CaptureWriter& writer, absl::FunctionRef<void(const std::string& inbox)> announce,
    absl::FunctionRef<pb::Program::Recording(int wait_ms)> await) {
  Totals totals(wire::Now());
  *totals.program.mutable_command() = {command.begin(), command.end()};
  totals.program.set_recording(pb::Program::RECORDING_OPEN);
  if (attached) totals.program.set_attached(true);
  ASSIGN_OR_RETURN(const std::unique_ptr<Inbox> inbox, Inbox::Open(totals));
  announce(inbox->socket_name());
  pb::Program program = Follow(*inbox, totals, run, writer, [&](int wait_ms) {
    totals.program.set_recording(await(wait_ms));
    return totals.program.recording() == pb::Program::RECORDING_OPEN;
  });
  program.clear_outliving_processes();
  return program;
}

// The capture is written before the roofs too, in case fftprof is killed while it measures them.
absl::Status CompleteCapture(const pb::Run& run, pb::Program& program, bool succeeded,
                             const Observer& observer, CaptureWriter& writer) {
  LoadCachedRoofs(program);
  if (run.settings().recalibrate()) {
    for (pb::TracedGpu& gpu : *program.mutable_gpus()) gpu.clear_roofs();
  }
  if (writer.can_rewrite()) WriteProgram(run, program, writer).IgnoreError();
  MeasureMissingRoofs(observer, program);
  if (succeeded) TryMeasuredPlans(observer, program);
  RETURN_IF_ERROR(WriteProgram(run, program, writer));
  return writer.Finish(succeeded);
}

}  // namespace fftprof::collector
