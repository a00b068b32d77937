#include "profiler/session/session.h"

#include <unistd.h>

#include <ctime>
#include <utility>

#include <absl/strings/match.h>

#include "core/base/status.h"
#include "core/capture/library.h"
#include "core/capture/names.h"
#include "core/capture/variant.h"
#include "core/problem/spelling.h"
#include "profiler/session/cpu_budget.h"
#include "profiler/worker/launcher.h"
#include "profiler/worker/memory_fit.h"
#include "workloads/host/host_info.h"

namespace fftprof {
namespace {

bool WantsRoundTrips(const pb::Settings& settings) {
  return Wants(settings, pb::SCENARIO_ROUND_TRIP) ||
         Wants(settings, pb::SCENARIO_ROUND_TRIP_PINNED);
}

pb::Backend BackendOn(DeviceKind device, const pb::Settings& settings) {
  const bool chosen = settings.has_backend() && LibraryOf(settings.backend()).device == device;
  return chosen ? settings.backend() : DefaultBackend(device);
}

// The setting that a CPU cannot satisfy, if there is one.
std::optional<std::string> GpuOnlySetting(const pb::Settings& settings) {
  if (settings.all_gpu_libraries()) return "--backend both";
  if (settings.has_backend() && RunsOnGpu(settings.backend()))
    return absl::StrCat("--backend ", Name(settings.backend()));
  if (settings.has_device()) return absl::StrCat("--device ", settings.device());
  if (!settings.cpu_baseline()) return "--no-cpu";
  if (settings.counters() == pb::COUNTERS_ON) return "--counters on";
  if (!Wants(settings, pb::SCENARIO_RESIDENT) && !Wants(settings, pb::SCENARIO_FIRST_CALL)) {
    return "a --scenario without resident or first_call";
  }
  return std::nullopt;
}

bool SteersCuda(absl::string_view assignment) {
  for (const char* prefix : {"CUFFT_", "CUDA_MODULE_LOADING=", "CUDA_LAUNCH_BLOCKING=",
                             "CUDA_CACHE_DISABLE=", "CUDA_FORCE_PTX_JIT="}) {
    if (absl::StartsWith(assignment, prefix)) return true;
  }
  return false;
}

}  // namespace

absl::Status RecordFailure(pb::Backend backend, const std::string& problem,
                           const absl::Status& reason, CaptureWriter& writer) {
  if (absl::IsCancelled(reason)) return reason;
  pb::Record record;
  record.mutable_failure()->set_backend(backend);
  record.mutable_failure()->set_problem(problem);
  record.mutable_failure()->set_reason(Message(reason));
  if (absl::IsDeadlineExceeded(reason)) record.mutable_failure()->set_skipped(true);
  return writer.Append(std::move(record));
}

absl::Status Session::OpenGpu(const Observer& observer) {
  const std::optional<std::string> gpu_only = GpuOnlySetting(settings_);
  if (settings_.has_backend() && !RunsOnGpu(settings_.backend())) {
    return gpu_only ? BadInput(*gpu_only, " cannot go with --backend ", Name(settings_.backend()))
                    : absl::OkStatus();
  }
  absl::StatusOr<BackendLink> gpu =
      BackendLink::Open(BackendOn(DeviceKind::kGpu, settings_),
                        settings_.has_device() ? settings_.device() : kLocalDevice, observer);
  if (gpu.ok()) {
    gpu_ = *std::move(gpu);
    const Library& library =
        LibraryOf(settings_.all_gpu_libraries() ? pb::BACKEND_VKFFT : gpu_->backend());
    if (IsRival(library) && library.version(gpu_->device().gpu(), {}).empty())
      return Failed("this fftprof has no ", library.title,
                    ", or cannot load NVRTC for it; install libvkfft-dev, or set FFTPROF_VKFFT_DIR "
                    "in CMake, and build it again");
    return absl::OkStatus();
  }
  const absl::Status& error = gpu.status();
  if (absl::IsCancelled(error) || IsBadInput(error)) return error;
  if (settings_.has_device() && absl::IsUnavailable(error)) {
    return BadInput("there is no device ", settings_.device(), ": ", error.message());
  }
  if (gpu_only) return Failed(*gpu_only, " needs a GPU, but ", error.message());
  no_gpu_reason_ = Message(error);
  return absl::OkStatus();
}

absl::StatusOr<Session> Session::Open(const pb::Settings& settings, const Observer& observer) {
  if (settings.cpu_threads() > UsableCpus()) {
    return BadInput("--cpu-threads ", settings.cpu_threads(), " is more than the ", UsableCpus(),
                    " CPUs that this process may use");
  }
  Session session;
  session.settings_ = settings;
  RETURN_IF_ERROR(session.OpenGpu(observer));
  if (settings.cpu_baseline()) {
    ASSIGN_OR_RETURN(session.cpu_,
                     BackendLink::Open(BackendOn(DeviceKind::kCpu, settings), 0, observer));
  }
  if (session.has_baseline()) RETURN_IF_ERROR(session.OpenRivals(observer));
  return session;
}

absl::Status Session::OpenRivals(const Observer& observer) {
  for (const Library& library : kLibraries) {
    if (library.on_gpu() || BackendOf(library) == cpu_->backend()) continue;
    absl::StatusOr<BackendLink> link = BackendLink::Open(BackendOf(library), 0, observer);
    if (absl::IsCancelled(link.status())) return link.status();
    if (link.ok()) {
      rivals_.push_back(*std::move(link));
    } else if (!absl::IsUnavailable(link.status())) {
      observer.on_warning(
          absl::StrCat(library.title, " is left out: ", link.status().message(), "."));
    }
  }
  return absl::OkStatus();
}

pb::Run DescribeRun(const pb::Settings& settings, const std::vector<std::string>& arguments) {
  pb::Run run;
  run.set_fftprof_version(Version());
  run.set_started_unix_s(std::time(nullptr));
  *run.mutable_settings() = settings;
  if (const std::optional<pb::Rank> rank = RankHere()) *run.mutable_rank() = *rank;
  if (!settings.anonymous()) {
    run.set_host(HostName());
    *run.mutable_arguments() = {arguments.begin(), arguments.end()};
  }
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (SteersCuda(*variable)) run.add_environment(*variable);
  }
  return run;
}

std::vector<pb::Record> Session::Header(const std::vector<std::string>& arguments) const {
  std::vector<pb::Record> records(1);
  pb::Run& run = *records[0].mutable_run() = DescribeRun(settings_, arguments);
  if (!no_gpu_reason_.empty()) run.set_no_gpu_reason(no_gpu_reason_);

  if (gpu_) {
    records.push_back(gpu_->device());
    if (settings_.anonymous()) records.back().mutable_gpu()->clear_uuid();
  }
  if (cpu_) {
    records.push_back(cpu_->device());
    for (const BackendLink& rival : rivals_) records.back().MergeFrom(rival.device());
  } else {
    *records.emplace_back().mutable_cpu() = DescribeCpu();
  }
  return records;
}

// Asking the GPU makes cuFFT plan, which would spoil a first call. So it is asked only once the
// problem is known not to fit somewhere.
absl::Status Session::CheckMemory(const Problem& problem, const pb::Settings& settings,
                                  bool ask_gpu) {
  std::optional<pb::MemoryFit> host;
  if (const std::optional<int64_t> available = AvailableHostBytes()) {
    // A baseline under a budget shrinks, or fails alone.
    host = FitOnHost(problem,
                     {.round_trips = gpu_ && WantsRoundTrips(settings),
                      .fftw = !gpu_ || (settings.cpu_baseline() && !settings.has_cpu_budget_s()),
                      .integrated_gpu = gpu_ && gpu_->device().gpu().integrated()},
                     *available);
  }
  std::optional<pb::MemoryFit> device;
  if (gpu_ && (ask_gpu || !CheckFits(problem, std::nullopt, host).ok())) {
    ASSIGN_OR_RETURN(device, gpu_->Fit(problem));
  }
  return CheckFits(problem, device, host);
}

absl::Status Session::AddRoofs(const pb::Measurement& measurement, CaptureWriter& writer) {
  BackendLink* const owner = link(measurement.backend());
  if (owner == nullptr || FindRoofs(writer.capture(), measurement) != nullptr)
    return absl::OkStatus();
  absl::StatusOr<pb::Roofs> roofs =
      owner->Roofs(measurement.fftw_plan().threads(), settings_.recalibrate());
  if (!roofs.ok()) {
    return RecordFailure(owner->backend(), measurement.problem(),
                         WithContext("measuring the roofs", roofs.status()), writer);
  }
  pb::Record record;
  *record.mutable_roofs() = *std::move(roofs);
  return writer.Append(std::move(record));
}

absl::Status Session::AddMissingRoofs(CaptureWriter& writer) {
  const std::vector<pb::Measurement>& measurements = writer.capture().measurements;
  return measurements.empty() ? absl::OkStatus() : AddRoofs(measurements.back(), writer);
}

// Roofs come second, so that a first call is the first thing that its process does.
absl::Status Session::Record(pb::Measurement measurement, CaptureWriter& writer) {
  pb::Record record;
  *record.mutable_measurement() = std::move(measurement);
  RETURN_IF_ERROR(writer.Append(std::move(record)));
  return AddMissingRoofs(writer);
}

absl::Status Session::MeasureBaseline(const Problem& problem, CaptureWriter& writer) {
  pb::Settings settings = settings_;
  settings.clear_scenarios();
  settings.add_scenarios(pb::SCENARIO_RESIDENT);
  std::optional<Problem> affordable = CpuBaselineOf(problem);
  std::optional<double> deadline_s;
  if (settings.has_cpu_budget_s()) {
    affordable = AffordableBaseline(
        *affordable, settings.has_cpu_threads() ? settings.cpu_threads() : UsableCpus(),
        settings.cpu_budget_s());
    // For when the model is wrong.
    deadline_s =
        3 * (settings.cpu_budget_s() + settings.cpu_plan_limit_s()) + (settings.energy() ? 4 : 1);
  }
  absl::StatusOr<pb::Measurement> baseline = absl::DeadlineExceededError("");
  if (affordable) baseline = cpu_->Measure(*affordable, settings, deadline_s);
  if (absl::IsDeadlineExceeded(baseline.status())) {
    baseline = absl::DeadlineExceededError(
        absl::StrCat("FFTW would need more than --cpu-budget ", settings.cpu_budget_s()));
  }
  if (!baseline.ok())
    return RecordFailure(cpu_->backend(), Spell(problem), baseline.status(), writer);
  std::vector<pb::Measurement> all = {*std::move(baseline)};
  for (BackendLink& rival : rivals_) {
    const Library& library = LibraryOf(rival.backend());
    // A sweep that began without this library goes on without it.
    if (library.version({}, writer.capture().cpu.value_or(pb::Cpu())).empty()) continue;
    absl::StatusOr<pb::Measurement> more = rival.Measure(*affordable, settings, deadline_s);
    if (absl::IsCancelled(more.status())) return more.status();
    if (more.ok()) {
      all.push_back(*std::move(more));
    } else {
      all[0].add_notes(absl::StrCat(library.title, " is left out of the race for ", Spell(problem),
                                    ": ", more.status().message(), "."));
    }
  }
  for (pb::Measurement& measurement : all) {
    measurement.set_baseline_for(Spell(problem));
    RETURN_IF_ERROR(Record(std::move(measurement), writer));
  }
  return absl::OkStatus();
}

BackendLink* Session::link(pb::Backend backend) {
  std::optional<BackendLink>& chosen = RunsOnGpu(backend) ? gpu_ : cpu_;
  return chosen ? &*chosen : nullptr;
}

absl::Status Session::MeasureAlone(pb::Backend backend, const Problem& problem,
                                   const pb::Settings& settings, std::optional<double> deadline_s,
                                   CaptureWriter& writer) {
  if (const Library& library = LibraryOf(backend);
      IsHalf(problem.precision) && !library.has_half_precision) {
    return BadInput(Spell(problem.precision), " needs cuFFT, since ", library.title,
                    " has only f32 and f64", no_gpu_reason_.empty() ? "" : ", but ",
                    no_gpu_reason_);
  }
  RETURN_IF_ERROR(CheckLibrary(backend, problem));
  RETURN_IF_ERROR(CheckMemory(problem, settings, false));
  pb::Settings own = settings;
  own.set_backend(backend);
  absl::StatusOr<pb::Measurement> measurement = link(backend)->Measure(problem, own, deadline_s);
  if (absl::IsResourceExhausted(measurement.status()))
    RETURN_IF_ERROR(CheckMemory(problem, settings, true));
  RETURN_IF_ERROR(measurement.status());
  return Record(*std::move(measurement), writer);
}

absl::Status Session::Measure(const Problem& problem, CaptureWriter& writer) {
  // The search must leave the GPU's worker a core of its own, even with two threads to a core.
  // Under a budget, the wait for the search would count towards the baseline's deadline.
  constexpr int kCpusToPlanAhead = 4;
  if (has_baseline() && !settings_.has_cpu_budget_s() && UsableCpus() >= kCpusToPlanAhead)
    cpu_->PlanAhead(CpuBaselineOf(problem), settings_);
  RETURN_IF_ERROR(MeasureAlone(backend(), problem, settings_, std::nullopt, writer));
  for (const Library& library : kLibraries) {
    if (!settings_.all_gpu_libraries() || !library.on_gpu() || BackendOf(library) == backend())
      continue;
    const absl::Status status =
        MeasureAlone(BackendOf(library), problem, settings_, std::nullopt, writer);
    if (!status.ok())
      RETURN_IF_ERROR(RecordFailure(BackendOf(library), Spell(problem), status, writer));
  }
  return has_baseline() ? MeasureBaseline(problem, writer) : absl::OkStatus();
}

}  // namespace fftprof
