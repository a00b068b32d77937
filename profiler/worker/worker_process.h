// A worker as fftprof sees it. Measuring in another process keeps CUDA out of fftprof itself,
// turns a crash or a sticky CUDA error into one failed problem, and gives a true first call.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "core/base/files.h"
#include "profiler/worker/worker.pb.h"

namespace fftprof {

// With this and a descriptor, the GPU's worker only writes the microseconds of a launch there.
inline constexpr const char* kLaunchLoopFlag = "--launch-loop";

struct Observer {
  std::function<void(const std::string& step)> on_step = [](const std::string&) {};
  std::function<void(const std::string& warning)> on_warning = [](const std::string&) {};
  // Asked about ten times a second while a worker is busy. False cancels.
  std::function<bool()> keep_going = [] { return true; };
};

// In $FFTPROF_WORKER_DIR, else in ../libexec/fftprof from the running program.
std::filesystem::path WorkerPath(pb::Backend backend);

class WorkerProcess {
 public:
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(const std::filesystem::path& program);

  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  // Kills the worker, and waits until it has let go of the GPU.
  ~WorkerProcess();

  // The worker's result, or its error. If it died, the error says how, with its last output.
  // Past `deadline_s`, or if it hangs, it is killed.
  absl::StatusOr<pb::Reply> Call(const pb::Request& request, const Observer& observer,
                                 std::optional<double> deadline_s = std::nullopt);

  // The two halves of a call, for a caller that cannot wait. The second gives nothing if no reply
  // comes within that time.
  void Send(const pb::Request& request);
  std::optional<absl::StatusOr<pb::Reply>> Receive(int wait_ms);

 private:
  WorkerProcess() = default;
  int Reap();
  absl::Status ExplainDeath();

  pid_t pid_ = 0;
  FileDescriptor socket_;
  FileDescriptor output_;  // Its standard output and error.
};

}  // namespace fftprof
