#include "profiler/session/backend_link.h"

#include <ctime>

#include "core/base/status.h"
#include "core/capture/library.h"
#include "core/problem/spelling.h"
#include "profiler/session/roof_cache.h"
#include "workloads/host/host_info.h"

namespace fftprof {

absl::StatusOr<BackendLink> BackendLink::Open(pb::Backend backend, int device, Observer observer) {
  std::error_code error;
  if (RunsOnGpu(backend) && !std::filesystem::exists(WorkerPath(backend), error)) {
    return absl::UnavailableError(
        "this fftprof was built without a CUDA toolkit; rebuild it with nvcc 12 or later on PATH");
  }
  BackendLink link(backend, device, std::move(observer));
  RETURN_IF_ERROR(link.Start());
  return link;
}

absl::Status BackendLink::Start() {
  if (RunsOnGpu(backend_)) observer_.on_step("starting CUDA");
  ASSIGN_OR_RETURN(std::unique_ptr<WorkerProcess> worker,
                   WorkerProcess::Start(WorkerPath(backend_)));
  pb::Request request;
  request.set_open_device(device_index_);
  ASSIGN_OR_RETURN(const pb::Reply reply, worker->Call(request, observer_));
  device_ = reply.record();
  worker_ = std::move(worker);
  return absl::OkStatus();
}

absl::StatusOr<pb::Reply> BackendLink::Call(const pb::Request& request,
                                            std::optional<double> deadline_s) {
  if (!worker_) RETURN_IF_ERROR(Start());
  absl::StatusOr<pb::Reply> reply = worker_->Call(request, observer_, deadline_s);
  // After any other error the worker may be dead, or its CUDA context broken for good.
  if (!reply.ok() && !IsBadInput(reply.status())) worker_.reset();
  return reply;
}

absl::StatusOr<pb::Measurement> BackendLink::Measure(const Problem& problem,
                                                     const pb::Settings& settings,
                                                     std::optional<double> deadline_s) {
  pb::Request request;
  request.mutable_measure()->set_problem(Spell(problem));
  *request.mutable_measure()->mutable_settings() = settings;
  if (!settings.has_backend() || RunsOnGpu(settings.backend()) != RunsOnGpu(backend_))
    request.mutable_measure()->mutable_settings()->set_backend(backend_);
  ASSIGN_OR_RETURN(const pb::Reply reply, Call(request, deadline_s));
  return reply.record().measurement();
}

void BackendLink::PlanAhead(const Problem& problem, const pb::Settings& settings) {
  pb::Request request;
  request.mutable_plan_ahead()->set_problem(Spell(problem));
  *request.mutable_plan_ahead()->mutable_settings() = settings;
  if (worker_) worker_->Send(request);
}

absl::StatusOr<pb::MemoryFit> BackendLink::Fit(const Problem& problem) {
  pb::Request request;
  request.set_fit_problem(Spell(problem));
  ASSIGN_OR_RETURN(const pb::Reply reply, Call(request));
  return reply.fit();
}

absl::StatusOr<pb::Roofs> BackendLink::Roofs(int threads, bool recalibrate) {
  const bool gpu = RunsOnGpu(backend_);
  const std::string key =
      gpu ? RoofKey(device_.gpu(), HostName()) : RoofKey(device_.cpu(), threads, HostName());
  absl::StatusOr<pb::Roofs> cached = LoadRoofs(key);
  if (cached.ok() && !recalibrate) return cached;
  if (absl::IsDataLoss(cached.status())) {
    observer_.on_warning(absl::StrCat("The cache cannot be used, since ", cached.status().message(),
                                      ". The roofs are measured again."));
  }

  observer_.on_step(gpu ? "measuring the GPU's roofs" : "measuring the CPU's roofs");
  pb::Request request;
  request.set_calibrate_threads(threads);
  ASSIGN_OR_RETURN(const pb::Reply reply, Call(request));
  pb::Roofs roofs = reply.record().roofs();
  roofs.set_measured_unix_s(std::time(nullptr));
  if (const absl::Status stored = StoreRoofs(key, roofs);
      !stored.ok() && !std::exchange(told_of_cache_, true)) {
    observer_.on_warning(absl::StrCat("Roofs are not cached (", stored.message(),
                                      "). Set FFTPROF_CACHE_DIR to a writable folder."));
  }
  return roofs;
}

}  // namespace fftprof
