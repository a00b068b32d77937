#include "profiler/collector/traced_roofs.h"

#include <algorithm>
#include <cstdlib>

#include "core/base/status.h"
#include "core/capture/library.h"
#include "core/capture/names.h"
#include "profiler/collector/tracing_cost.h"
#include "profiler/gpu/nvml.h"
#include "profiler/session/backend_link.h"
#include "profiler/session/roof_cache.h"
#include "workloads/host/host_info.h"

namespace fftprof::collector {
namespace {

// The program may have numbered its GPUs in its own way, so the worker is shown only this one.
absl::StatusOr<pb::Roofs> MeasureRoofsOf(const std::string& uuid, const Observer& observer) {
  const auto open = [&](const std::string& name) {
    setenv("CUDA_VISIBLE_DEVICES", name.c_str(), 1);
    return BackendLink::Open(DefaultBackend(DeviceKind::kGpu), 0, observer);
  };
  absl::StatusOr<BackendLink> link = open(uuid);
  if (absl::IsUnavailable(link.status())) link = open(AsMigUuid(uuid));
  RETURN_IF_ERROR(link.status());
  return link->Roofs(0, true);
}

absl::StatusOr<pb::Roofs> RoofsAfter(const pb::Program& program, const pb::Gpu& gpu,
                                     const Observer& observer) {
  if (program.outliving_processes() > 0) return Failed("some of the program was still running");
  // Nobody waits for this any more, and the GPU may be the next job's.
  if (program.recording() == pb::Program::RECORDING_ABANDONED)
    return Failed("the program ended before its recording did");
  ASSIGN_OR_RETURN(pb::Roofs roofs, MeasureRoofsOf(gpu.uuid(), observer));
  // A recording's program has the GPU open, but waits. These roofs were not cached, in case it has
  // threads that do not.
  if (program.has_recording() && roofs.conditions().other_processes() > 0)
    roofs.mutable_conditions()->set_other_processes(roofs.conditions().other_processes() - 1);
  return roofs;
}

// Where it cannot be measured, the report says that the steps still hold it.
void AddTracingCost(const pb::Program& program, pb::TracedGpu& traced) {
  if (program.outliving_processes() > 0 || program.recording() == pb::Program::RECORDING_ABANDONED)
    return;
  for (const std::string& name : {traced.gpu().uuid(), AsMigUuid(traced.gpu().uuid())}) {
    setenv("CUDA_VISIBLE_DEVICES", name.c_str(), 1);
    const absl::StatusOr<pb::TracingCost> cost = MeasureTracingCost();
    if (!cost.ok()) continue;
    *traced.mutable_roofs()->mutable_tracing() = *cost;
    const std::string key = RoofKey(traced.gpu(), HostName());
    if (LoadRoofs(key).ok()) StoreRoofs(key, traced.roofs()).IgnoreError();
    return;
  }
}

}  // namespace

void LoadCachedRoofs(pb::Program& program) {
  for (pb::TracedGpu& traced : *program.mutable_gpus()) {
    pb::Gpu& gpu = *traced.mutable_gpu();
    if (const auto version = Nvml(gpu.uuid()).DriverVersion()) gpu.set_driver_version(*version);
    if (const auto roofs = LoadRoofs(RoofKey(gpu, HostName())); roofs.ok())
      *traced.mutable_roofs() = *roofs;
  }
}

void MeasureMissingRoofs(const Observer& observer, pb::Program& program) {
  for (int index = 0; index < program.gpus_size(); ++index) {
    pb::TracedGpu& traced = *program.mutable_gpus(index);
    const auto was_timed = [&](const pb::Transform& transform) {
      return transform.has_gpu() && std::cmp_equal(transform.gpu(), index) &&
             transform.timed_calls() > 0;
    };
    if (traced.bursts().empty() && std::ranges::none_of(program.transforms(), was_timed)) continue;
    const absl::StatusOr<pb::Roofs> roofs =
        traced.has_roofs() ? traced.roofs() : RoofsAfter(program, traced.gpu(), observer);
    if (!roofs.ok()) {
      traced.set_roofs_unavailable(absl::IsCancelled(roofs.status())
                                       ? "measuring them was interrupted"
                                       : Message(roofs.status()));
      continue;
    }
    *traced.mutable_roofs() = *roofs;
    if (!roofs->has_tracing()) AddTracingCost(program, traced);
  }
}

}  // namespace fftprof::collector
