#include "report/render/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "core/names.h"
#include "core/text.h"
#include "report/render/phrases.h"

namespace fftprof {
namespace {

constexpr size_t kLabelWidth = 12;

// The pinned round trip and the first call are in the table and the facts; they get sentences
// only when they say something new or are all there is.
bool IsHeadline(const ProblemResult& result, const ScenarioResult& scenario) {
  if (scenario.scenario == pb::SCENARIO_FIRST_CALL) return result.scenarios.size() == 1;
  const ScenarioResult* pageable = result.Find(pb::SCENARIO_ROUND_TRIP);
  return scenario.scenario != pb::SCENARIO_ROUND_TRIP_PINNED || pageable == nullptr ||
         pageable->verdict.bound != scenario.verdict.bound;
}

void WriteVerdicts(const ProblemResult& result, TerminalWriter& out) {
  for (const ScenarioResult& scenario : result.scenarios) {
    if (!IsHeadline(result, scenario)) continue;
    out.Heading(absl::StrCat(ScenarioTitle(result, scenario.scenario), ": ",
                             Adjective(scenario.verdict.bound)));
    out.Paragraph("  ", scenario.verdict.evidence, 2);
  }
}

void WriteTimes(const ProblemResult& result, TerminalWriter& out) {
  const auto cell = [](std::optional<double> time_us) {
    return time_us ? FormatTime(*time_us) : "-";
  };
  const bool traced = result.resident.launch_us.has_value();
  std::vector<TerminalWriter::Row> rows = {{"One call", "wall"}};
  const auto extend = [&](const TerminalWriter::Row& cells) {
    rows.back().insert(rows.back().end(), cells.begin(), cells.end());
  };
  if (traced) extend({"kernel", "to GPU", "to host", "launch", "wait"});
  if (!traced && result.on_gpu()) extend({"kernel", "memcpy", "overhead"});
  extend({"spread (n)"});
  for (const ScenarioResult& scenario : result.scenarios) {
    if (scenario.scenario == pb::SCENARIO_FIRST_CALL) continue;
    const TimeBreakdown& time = scenario.time;
    rows.push_back({Name(scenario.scenario), cell(time.wall_us)});
    if (traced) {
      extend({cell(time.kernel_us), cell(time.to_device_us), cell(time.to_host_us),
              cell(time.launch_us), cell(time.wait_us)});
    } else if (result.on_gpu()) {
      extend({cell(time.kernel_us), cell(time.memcpy_us), cell(time.overhead_us)});
    }
    extend({absl::StrFormat("%.1f%% (%d)", 100 * scenario.samples.spread, scenario.samples.count)});
  }
  if (rows.size() > 1) out.Table(rows, "lrrrrrrr");
}

void WriteFindings(const ProblemResult& result, TerminalWriter& out) {
  out.Heading(result.findings.empty() ? "Findings: none" : "Findings");
  for (const Finding& finding : result.findings) {
    const std::string stake = DescribeStake(finding);
    out.Paragraph(absl::StrCat("  ", finding.code),
                  absl::StrCat(stake.empty() ? ":" : absl::StrCat(", ", stake, ":"), " ",
                               finding.evidence, " ", finding.remedy),
                  4);
  }
}

void WriteProblem(const ProblemResult& result, TerminalWriter& out) {
  out.Heading(absl::StrCat(result.name(), " on ", DescribeDevice(result)));
  if (result.capture->run.has_no_gpu_reason()) {
    out.Paragraph(absl::StrCat(
        "This profiles FFTW on the CPU, not a GPU: ", result.capture->run.no_gpu_reason(), "."));
  }
  out.Gap();
  WriteVerdicts(result, out);
  out.Gap();
  WriteTimes(result, out);
  out.Gap();
  for (const Fact& fact : FactsOf(result)) out.Labelled(fact.label, fact.text, kLabelWidth);
  out.Gap();
  WriteFindings(result, out);
  out.Gap();
  out.Line(absl::StrCat("Capture     ", result.capture->path));
  out.Line(absl::StrCat("Next        ", NextCommand(result)));
}

}  // namespace

std::string RenderText(const Analysis& analysis, TerminalStyle style) {
  TerminalWriter out(style);
  for (const ProblemResult& result : analysis.results()) {
    if (result.is_baseline()) continue;
    out.Gap();
    WriteProblem(result, out);
  }
  for (const Capture& capture : analysis.captures()) {
    for (const pb::Failure& failure : capture.failures) {
      out.Gap();
      out.Paragraph(absl::StrCat(failure.problem(), " failed (", Name(failure.backend()), "): "),
                    failure.reason(), 2);
    }
    if (capture.measurements.empty() && capture.failures.empty()) {
      out.Gap();
      out.Line(absl::StrCat(capture.path, " holds no measurement."));
    }
  }
  return out.text();
}

}  // namespace fftprof
