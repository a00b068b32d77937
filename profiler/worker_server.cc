#include "profiler/worker_server.h"

#include <sys/prctl.h>

#include <csignal>
#include <iostream>

#include "core/files.h"
#include "core/frame.h"
#include "core/spelling.h"
#include "core/status.h"

namespace fftprof {
namespace {

absl::Status Send(const pb::Reply& reply) {
  return WriteAll(kWorkerSocket, EncodeFrame(reply.SerializeAsString()));
}

void SendStep(const char* step) {
  pb::Reply reply;
  reply.set_step(step);
  Send(reply).IgnoreError();
}

absl::Status Answer(Profiler& profiler, const pb::Request& request, pb::Reply& reply) {
  if (request.has_open_device()) {
    ASSIGN_OR_RETURN(*reply.mutable_record(), profiler.Open(request.open_device()));
  } else if (request.has_calibrate_threads()) {
    ASSIGN_OR_RETURN(*reply.mutable_record()->mutable_roofs(),
                     profiler.Calibrate(request.calibrate_threads()));
  } else if (request.has_measure()) {
    ASSIGN_OR_RETURN(const Problem problem, ParseProblem(request.measure().problem()));
    ASSIGN_OR_RETURN(*reply.mutable_record()->mutable_measurement(),
                     profiler.Measure(problem, request.measure().settings(), SendStep));
  } else {
    ASSIGN_OR_RETURN(const Problem problem, ParseProblem(request.fit_problem()));
    ASSIGN_OR_RETURN(*reply.mutable_fit(), profiler.Fit(problem));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<pb::MemoryFit> Profiler::Fit(const Problem& /*problem*/) {
  return absl::UnimplementedError("this backend has no memory of its own");
}

int Serve(Profiler& profiler) {
  // fftprof decides what Ctrl-C means, and no worker may outlive it holding a GPU.
  std::signal(SIGINT, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  while (true) {
    const absl::StatusOr<std::optional<std::string>> frame = ReadFrame(kWorkerSocket);
    if (frame.ok() && !frame->has_value()) return 0;
    pb::Request request;
    if (!frame.ok() || !request.ParseFromString(**frame)) {
      std::cerr << "This is a part of fftprof, which starts it. Run `fftprof --help`.\n";
      return 2;
    }
    pb::Reply reply;
    if (const absl::Status status = Answer(profiler, request, reply); !status.ok()) {
      reply.mutable_error()->set_code(static_cast<int>(status.code()));
      reply.mutable_error()->set_message(Message(status));
    }
    if (!Send(reply).ok()) return 1;
  }
}

}  // namespace fftprof
