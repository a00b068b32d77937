#include "analysis/measured/warnings.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "analysis/model/thresholds.h"
#include "core/base/text.h"
#include "core/capture/conditions.h"
#include "core/capture/library.h"
#include "core/capture/names.h"

namespace fftprof {
namespace {

void AddConditions(const ProblemResult& result, std::vector<std::string>& warnings) {
  const pb::Conditions& conditions = *result.conditions;
  if (IsShared(conditions)) {
    warnings.push_back(
        result.on_gpu()
            ? absl::StrCat(FormatCount(conditions.other_processes(), "other process"),
                           " had this GPU open, which can distort times and counters. Run again "
                           "on an idle GPU, or choose one with --device.")
            : "Other processes competed for the CPUs, so the CPU's times are too long. Run again "
              "on "
              "an idle machine.");
  }
  if (conditions.graphics_processes() > 0) {
    warnings.push_back(absl::StrCat("This GPU also draws for ",
                                    FormatCount(conditions.graphics_processes(), "process"),
                                    ", such as a desktop's, which can lengthen times. Keep the "
                                    "screen still, or choose another GPU with --device."));
  }
  if (const std::vector<std::string> causes = ThrottleCauses(conditions); !causes.empty()) {
    warnings.push_back(absl::StrCat("The GPU was throttled (", absl::StrJoin(causes, ", "),
                                    "), so it may be faster at other times."));
  }
}

}  // namespace

std::string NoCountersWarning(const pb::Unavailable& why, bool had_some) {
  return absl::StrCat(had_some ? "The counters stopped early, since "
                               : "Bytes are modelled. There are no counters, since ",
                      why.cause(), ". ", why.remedy());
}

std::optional<std::string> DisturbanceWarning(const pb::Roofs& roofs) {
  if (!IsDisturbed(roofs.conditions())) return std::nullopt;
  return absl::StrCat("The ", RunsOnGpu(roofs.backend()) ? "GPU" : "CPU",
                      "'s roofs were measured while it was shared or throttled. They "
                      "may be too low, and were not cached.");
}

std::vector<std::string> WarningsAbout(const Capture& capture) {
  std::vector<std::string> warnings;
  if (capture.being_written) {
    warnings.push_back(absl::StrCat(
        capture.path, " belongs to a job that is still running. Showing what it holds so far."));
  } else if (!capture.complete && !(capture.program && capture.program->selection().ended())) {
    warnings.push_back(absl::StrCat(
        capture.path, " is truncated: its run was cut short, or the file ",
        "is incomplete. Showing the ",
        capture.program ? "last checkpoint"
                        : FormatCount(std::ssize(capture.measurements), "whole measurement"),
        " in it."));
  }
  if (capture.unknown_records > 0) {
    warnings.push_back(absl::StrCat(
        capture.path, " was written by a later release, and this report leaves out ",
        FormatCount(capture.unknown_records, "record"), " of it. Upgrade fftprof to see all."));
  }
  if (capture.run.has_imported()) {
    warnings.push_back(absl::StrCat(
        "Figures imported from ", capture.run.imported().tool(),
        " are times between CUDA events. Their bytes are a modelled lower bound, their roof is the "
        "datasheet rate, and their kernels and overhead are unknown."));
    if (capture.gpu && !capture.gpu->has_datasheet_dram_gbs()) {
      warnings.push_back(absl::StrCat(
          "The catalogue had no ", capture.gpu->name(),
          ", so its roofs are unknown. Import again with --gpu NAME or --catalogue FILE."));
    }
    if (capture.run.imported().rounded()) {
      warnings.push_back(absl::StrCat("The times in ", capture.run.imported().file(),
                                      " look rounded, as by a spreadsheet, so short ones are "
                                      "coarse. Import the original file."));
    }
  }
  for (const pb::Roofs& roofs : capture.roofs) {
    if (const std::optional<std::string> warning = DisturbanceWarning(roofs))
      warnings.push_back(*warning);
  }
  return warnings;
}

std::vector<std::string> WarningsAbout(const ProblemResult& result) {
  const pb::Measurement& measurement = *result.measurement;
  std::vector<std::string> warnings(measurement.notes().begin(), measurement.notes().end());
  AddConditions(result, warnings);
  if (measurement.has_trace_unavailable()) {
    warnings.push_back(absl::StrCat(
        "There is no kernel trace, since ", measurement.trace_unavailable().cause(),
        ". Kernel time comes from CUDA events. ", measurement.trace_unavailable().remedy()));
  }
  if (measurement.has_counters_unavailable())
    warnings.push_back(NoCountersWarning(measurement.counters_unavailable()));
  if (measurement.has_unit_counters()) warnings.emplace_back(kNoDramCountersWarning);
  if (measurement.fftw_plan().lacks_clock()) {
    warnings.emplace_back(
        "This FFTW was built without a cycle counter, so it only estimates its plans, and they can "
        "be much slower than its best. On arm64, build FFTW with --enable-armv8-cntvct-el0.");
  }
  if (measurement.fftw_plan().hit_time_limit() && !result.is_baseline()) {
    warnings.push_back(absl::StrCat(
        "FFTW ran out of time to measure plans, and an estimated one can be much slower and have "
        "another bound. Raise --cpu-plan-seconds",
        result.capture->run.settings().has_advice_budget_s()
            ? ", and --budget to twenty times that."
            : "."));
  }
  int64_t missing = 0;
  for (const pb::Timing& timing : measurement.timings()) {
    missing =
        std::max(missing, timing.trace().lost_records() + timing.trace().unattributed_records());
  }
  if (missing > 0) {
    warnings.push_back(absl::StrCat(result.name(), ": CUPTI lost or could not attribute ",
                                    FormatCount(missing, "record"),
                                    ", so kernel counts may be too low."));
  }
  return warnings;
}

std::optional<std::string> NoiseWarning(const Results& results) {
  int count = 0;
  double worst = 0;
  std::string where;
  for (const ProblemResult* result : results) {
    for (const ScenarioResult& scenario : result->scenarios) {
      if (scenario.samples.uncertainty < threshold::kNoisy) continue;
      ++count;
      if (scenario.samples.uncertainty <= worst) continue;
      worst = scenario.samples.uncertainty;
      where = absl::StrCat(result->name(), ", ",
                           result->on_gpu() ? Name(scenario.scenario) : result->library->title);
    }
  }
  if (count == 0) return std::nullopt;
  return absl::StrCat(
      count == 1 ? "A timing is noisy: " : absl::StrCat(count, " timings are noisy, most of all "),
      where, ", whose median is uncertain by ", FormatPercent(worst), ".",
      count == 1 ? "" : " `fftprof report --format csv` has each one's spread.");
}

}  // namespace fftprof
