#include "analysis/program/warnings.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "analysis/measured/warnings.h"
#include "core/base/text.h"
#include "core/capture/names.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

std::string DescribeBlindness(const pb::Blindness& blindness, const pb::Program& program) {
  std::string cause;
  const char* remedy = "";
  switch (blindness.cause()) {
    case pb::Blindness::CAUSE_NOT_STARTED:
      cause = "CUDA did not load the tracer";
      remedy =
          " Another profiler may have been there first, or this fftprof was built "
          "without a CUDA toolkit.";
      break;
    case pb::Blindness::CAUSE_NO_CUPTI:
    case pb::Blindness::CAUSE_OLD_CUPTI:
      cause = "No CUPTI of CUDA 11.8 or later was found";
      remedy = " Set FFTPROF_CUPTI to the path of a libcupti.so.";
      break;
    case pb::Blindness::CAUSE_NO_DRIVER:
      cause = "No NVIDIA driver was found";
      remedy = " Use a GPU node, or start the container with GPU access.";
      break;
    case pb::Blindness::CAUSE_HELD:
      cause = "Another profiler held CUPTI";
      remedy = " Trace again without it.";
      break;
    case pb::Blindness::CAUSE_YIELDED:
      cause = "The program started a profiler of its own, and was given CUPTI";
      remedy = " Trace again without it.";
      break;
    case pb::Blindness::CAUSE_FAILED:
      cause = absl::StrCat("CUPTI failed",
                           blindness.has_detail() ? " (" + blindness.detail() + ")" : "");
      remedy =
          " Check that nvidia-smi works. If the driver is older than CUPTI, set FFTPROF_CUPTI to "
          "the path of an older libcupti.so.";
      break;
  }
  return absl::StrCat(
      cause,
      program.processes() > 1
          ? absl::StrCat(" in ", blindness.processes(), " of ", program.processes(), " processes")
          : "",
      ". Calls and plans are counted, but kernels, copies and graph replays are missing",
      blindness.cause() == pb::Blindness::CAUSE_YIELDED ? " from then on." : ".", remedy);
}

void AddLosses(const TraceResult& trace, std::vector<std::string>& warnings) {
  const pb::Program& program = *trace.program;
  if (program.lost_records() > 0) {
    warnings.push_back(absl::StrCat(
        "Lost: ", FormatCount(program.lost_records(), "record"),
        " of the GPU's work, which CUPTI dropped or had not delivered when a process ended."));
  }
  if (program.lost_events() > 0) {
    warnings.push_back(absl::StrCat(
        "Lost: ", FormatCount(program.lost_events(), "event"),
        " that fftprof did not read in time, so counts are too low. Give it a CPU of its own."));
  }
  if (trace.timed_calls > 0 && trace.timed_calls + trace.paused_calls < trace.calls) {
    warnings.push_back(
        absl::StrCat("The GPU was seen for ", trace.timed_calls, " of ", trace.calls,
                     " calls. A transform's time is scaled up from those of its calls that were."));
  }
  if (trace.has_fft_kernels) {
    warnings.emplace_back(
        "Some kernels are FFTs by their names or callers, but belong to no call that fftprof saw, "
        "as with static cuFFT, cuFFTDx or VkFFT. Steps count them as FFT time. Their sizes are "
        "unknown, unless a range of fftprof's library declares them.");
  }
  if (program.unreached_processes() > 0) {
    warnings.push_back(absl::StrCat(
        "Missing: ", FormatCount(program.unreached_processes(), "process"),
        " that could not share 17 MB of memory with fftprof. Check `ulimit -f` and `ulimit -v`."));
  }
  if (program.outliving_processes() > 0) {
    warnings.push_back(absl::StrCat("The trace ends with the command, which left ",
                                    FormatCount(program.outliving_processes(), "process"),
                                    " running."));
  }
}

void AddDeclared(const TransformResult& transform, std::vector<std::string>& warnings) {
  const pb::Declaration& declared = transform.record->declared();
  if (!transform.has_problem()) {
    warnings.push_back(absl::StrCat("A range's problem is not understood: ",
                                    ParseProblem(transform.name()).status().message(), "."));
  }
  if (declared.has_counters_unavailable() && transform.time)
    warnings.push_back(NoCountersWarning(declared.counters_unavailable()));
  if (declared.has_unit_counters()) warnings.emplace_back(kNoDramCountersWarning);
  if (declared.has_counters() && declared.has_host_copies()) {
    warnings.push_back(absl::StrCat("The bytes of ", transform.title(),
                                    " are modelled, since its counters include copies to or "
                                    "from the host. Put those outside the range."));
  }
}

}  // namespace

std::vector<std::string> WarningsAbout(const TraceResult& trace) {
  const pb::Program& program = *trace.program;
  std::vector<std::string> warnings;
  for (const pb::Blindness& blindness : program.blindness()) {
    if (!trace.has_only_cpu() && (!program.attached() || trace.calls > 0))
      warnings.push_back(DescribeBlindness(blindness, program));
  }
  if (program.attached() &&
      std::ranges::count(trace.transforms, kUnknownPlan, &Observation::spelling) > 0) {
    warnings.emplace_back(
        "Some plans were made before the block, so their calls are timed but their sizes are "
        "unknown, and most findings cannot be given. Make those plans inside the block. In JAX, "
        "call jax.clear_caches() at its start.");
  }
  AddLosses(trace, warnings);
  for (const TransformResult& transform : trace.transforms) {
    if (transform.is_declared()) AddDeclared(transform, warnings);
  }
  for (const pb::TracedGpu& gpu : program.gpus()) {
    if (gpu.has_counters_unavailable()) {
      const std::string warning =
          NoCountersWarning(gpu.counters_unavailable(), !gpu.bursts().empty());
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
    if (gpu.has_roofs_unavailable()) {
      warnings.push_back(absl::StrCat("There are no roofs for ", gpu.gpu().name(), ": ",
                                      gpu.roofs_unavailable(),
                                      ". Any `fftprof run` on it caches them for the next trace."));
    }
    if (const std::optional<std::string> warning = DisturbanceWarning(gpu.roofs()))
      warnings.push_back(*warning);
  }
  if (std::any_of(trace.transforms.begin(), trace.transforms.end(),
                  [](const TransformResult& it) { return it.name() == kOtherTransforms; })) {
    warnings.push_back(absl::StrCat(
        "There were too many transforms to keep apart, so the later ones are added up as ",
        kOtherTransforms, "."));
  }
  return warnings;
}

}  // namespace fftprof
