#include "profiler/worker/worker_server.h"

#include <sys/prctl.h>

#include <csignal>
#include <ctime>
#include <iostream>
#include <map>

#include "core/base/files.h"
#include "core/base/frame.h"
#include "core/base/status.h"
#include "core/problem/spelling.h"
#include "profiler/worker/turn.h"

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

using Slots = std::map<int, std::unique_ptr<Rig>>;

absl::StatusOr<pb::Staged> Stage(Profiler& profiler, const pb::Staging& staging, Slots& slots) {
  slots.erase(staging.slot());
  pb::Staged staged;
  if (!staging.has_variant()) return staged;
  RETURN_IF_ERROR(ParseProblem(staging.variant().problem()).status());
  ASSIGN_OR_RETURN(std::unique_ptr<Rig> rig, profiler.Build(staging));
  // The first run pays for loading kernels, and starts from an output that fails the check.
  RETURN_IF_ERROR(rig->Run().status());
  ASSIGN_OR_RETURN(const double error, rig->Check());
  *staged.mutable_footprint() = rig->footprint();
  staged.mutable_footprint()->set_output_error(error);
  staged.set_destroys_input(rig->destroys_input());
  slots[staging.slot()] = std::move(rig);
  return staged;
}

absl::Status Answer(Profiler& profiler, Slots& slots, const pb::Request& request,
                    pb::Reply& reply) {
  if (request.has_open_device()) {
    ASSIGN_OR_RETURN(*reply.mutable_record(), profiler.Open(request.open_device()));
  } else if (request.has_calibrate_threads()) {
    ASSIGN_OR_RETURN(*reply.mutable_record()->mutable_roofs(),
                     profiler.Calibrate(request.calibrate_threads()));
  } else if (request.has_measure()) {
    ASSIGN_OR_RETURN(const Problem problem, ParseProblem(request.measure().problem()));
    ASSIGN_OR_RETURN(*reply.mutable_record()->mutable_measurement(),
                     profiler.Measure(problem, request.measure().settings(), SendStep));
  } else if (request.has_stage()) {
    ASSIGN_OR_RETURN(*reply.mutable_staged(), Stage(profiler, request.stage(), slots));
  } else if (request.has_turn()) {
    const auto slot = slots.find(request.turn().slot());
    if (slot == slots.end()) return Failed("nothing is set up to run");
    ASSIGN_OR_RETURN(const double turn_us, TakeTurn(*slot->second, request.turn().restore_input()));
    reply.set_turn_us(turn_us);
  } else if (request.has_sample()) {
    ASSIGN_OR_RETURN(*reply.mutable_samples(), profiler.Sample(request.sample()));
    reply.mutable_samples()->set_cpu_ns(std::clock() * (1'000'000'000 / CLOCKS_PER_SEC));
  } else if (const pb::LimitQuery& query = request.fit_limit(); request.has_fit_limit()) {
    ASSIGN_OR_RETURN(const Problem problem, ParseProblem(query.problem()));
    ASSIGN_OR_RETURN(
        *reply.mutable_record()->mutable_memory_limit(),
        profiler.FitLimit(
            problem, query.has_limit_bytes() ? std::optional(query.limit_bytes()) : std::nullopt));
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

absl::StatusOr<pb::Samples> Profiler::Sample(const pb::Sampling& /*sampling*/) {
  return absl::UnimplementedError("this backend has no counters");
}

int Serve(Profiler& profiler) {
  // fftprof decides what Ctrl-C means, and no worker may outlive it holding a GPU.
  std::signal(SIGINT, SIG_IGN);
  // A cache that grows past the limit on files is only not written.
  std::signal(SIGXFSZ, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Slots slots;
  while (true) {
    const absl::StatusOr<std::optional<std::string>> frame = ReadFrame(kWorkerSocket);
    if (frame.ok() && !frame->has_value()) return 0;
    pb::Request request;
    if (!frame.ok() || !request.ParseFromString(**frame)) {
      std::cerr << "This is a part of fftprof, which starts it. Run `fftprof --help`.\n";
      return 2;
    }
    if (const pb::Job& job = request.plan_ahead(); request.has_plan_ahead()) {
      if (const absl::StatusOr<Problem> problem = ParseProblem(job.problem()); problem.ok())
        profiler.PlanAhead(*problem, job.settings());
      continue;
    }
    pb::Reply reply;
    if (const absl::Status status = Answer(profiler, slots, request, reply); !status.ok()) {
      reply.mutable_error()->set_code(static_cast<int>(status.code()));
      reply.mutable_error()->set_message(Message(status));
    }
    if (!Send(reply).ok()) return 1;
  }
}

}  // namespace fftprof
