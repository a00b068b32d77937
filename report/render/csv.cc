#include "report/render/csv.h"

#include <array>
#include <map>
#include <optional>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "core/names.h"
#include "core/text.h"

namespace fftprof {
namespace {

constexpr std::array kColumns = {
    "device",      "backend",        "problem",         "scenario",     "bound",
    "wall_us",     "kernel_us",      "memcpy_us",       "overhead_us",  "kernels",
    "dram_bytes",  "bytes_source",   "dram_gbs",        "roof_gbs",     "calls",
    "plans",       "findings",       "to_device_us",    "to_host_us",   "launch_us",
    "wait_us",     "samples",        "spread",          "passes",       "memory_level",
    "roof_share",  "flops_per_byte", "work_area_bytes", "runner_up",    "close",
    "cpu_threads", "gpu_speedup",    "extrapolated",    "baseline_for", "capture",
    "error"};

using Row = std::map<absl::string_view, std::string>;

// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
std::string Text(absl::string_view raw) {
  std::string text = Printable(raw);
  const size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && absl::StrContains("=+-@", text[first])) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

std::string Number(std::optional<double> value, int decimals = 3) {
  return value ? absl::StrFormat("%.*f", decimals, *value) : "";
}

// A call on the CPU may take a few nanoseconds.
std::string Microseconds(std::optional<double> microseconds) { return Number(microseconds, 4); }

Row RowOf(const ProblemResult& result, const ScenarioResult& scenario) {
  const pb::Measurement& measurement = *result.measurement;
  const TimeBreakdown& time = scenario.time;
  const Traffic& traffic = result.traffic;
  Row row = {{"device", Text(result.device())},
             {"backend", Name(measurement.backend())},
             {"problem", Text(result.name())},
             {"scenario", Name(scenario.scenario)},
             {"bound", Name(scenario.verdict.bound)},
             {"wall_us", Microseconds(time.wall_us)},
             {"kernel_us", Microseconds(time.kernel_us)},
             {"memcpy_us", Microseconds(time.memcpy_us)},
             {"overhead_us", Microseconds(time.overhead_us)},
             {"dram_bytes", Number(traffic.dram_bytes, 0)},
             {"bytes_source", Name(traffic.source)},
             {"dram_gbs", Number(traffic.dram_gbs)},
             {"findings", absl::StrJoin(scenario.finding_codes, " ")},
             {"to_device_us", Microseconds(time.to_device_us)},
             {"to_host_us", Microseconds(time.to_host_us)},
             {"launch_us", Microseconds(time.launch_us)},
             {"wait_us", Microseconds(time.wait_us)},
             {"samples", absl::StrCat(scenario.samples.count)},
             {"passes", Number(traffic.passes)},
             {"memory_level", result.level()},
             {"roof_share", Number(traffic.roof_share)},
             {"flops_per_byte", Number(traffic.flops_per_byte)},
             {"close", scenario.verdict.close ? "true" : "false"},
             {"capture", Text(result.capture->path)}};
  if (result.kernels) row["kernels"] = absl::StrCat(result.kernels->size());
  if (result.roofs != nullptr) row["roof_gbs"] = Number(result.roofs->dram_gbs());
  if (scenario.samples.count > 1) row["spread"] = Number(scenario.samples.spread, 4);
  if (measurement.has_work_area_bytes())
    row["work_area_bytes"] = absl::StrCat(measurement.work_area_bytes());
  if (scenario.verdict.runner_up) row["runner_up"] = Name(*scenario.verdict.runner_up);
  if (measurement.has_fftw_plan())
    row["cpu_threads"] = absl::StrCat(measurement.fftw_plan().threads());
  if (const Race* race = result.FindRace(scenario.scenario))
    row["gpu_speedup"] = Number(race->gpu_speedup, 5);
  row["extrapolated"] = IsExtrapolated(result, scenario) ? "true" : "false";
  row["baseline_for"] = Text(measurement.baseline_for());
  // These describe the batched call, which a loop does not make.
  if (scenario.scenario == pb::SCENARIO_LOOP) {
    for (const char* column : {"kernels", "dram_bytes", "bytes_source", "dram_gbs", "passes",
                               "memory_level", "roof_share", "flops_per_byte", "work_area_bytes"})
      row.erase(column);
  }
  return row;
}

Row RowOf(const Capture& capture, const pb::Failure& failure) {
  return {{"device", Text(DeviceName(capture, failure.backend()))},
          {"backend", Name(failure.backend())},
          {"problem", Text(failure.problem())},
          {"findings", failure.skipped() ? "" : "failed_call"},
          {"capture", Text(capture.path)},
          {"error", Text(failure.reason())}};
}

void AppendRow(Row row, std::string& csv) {
  const auto cell = [&](std::string* out, const char* column) { out->append(row[column]); };
  absl::StrAppend(&csv, absl::StrJoin(kColumns, ",", cell), "\n");
}

}  // namespace

std::string RenderCsv(const Analysis& analysis) {
  std::string csv = absl::StrJoin(kColumns, ",") + "\n";
  for (const ProblemResult& result : analysis.results()) {
    for (const ScenarioResult& scenario : result.scenarios) AppendRow(RowOf(result, scenario), csv);
  }
  for (const Capture& capture : analysis.captures()) {
    for (const pb::Failure& failure : capture.failures) AppendRow(RowOf(capture, failure), csv);
  }
  return csv;
}

}  // namespace fftprof
