#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "cli/console.h"
#include "core/base/files.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "profiler/session/capture_target.h"
#include "report/format/html.h"
#include "report/format/markdown.h"
#include "report/subjects/measured/phrases.h"
#include "report/subjects/report.h"

namespace fftprof {
namespace {

// Charts go beside the file, so standard output gets none.
absl::StatusOr<std::string> MarkdownWithCharts(const Document& document, const Flag& path) {
  std::error_code error;
  const bool is_file = path && !std::filesystem::is_other(*path, error);
  const bool has_charts =
      std::any_of(document.sections.begin(), document.sections.end(),
                  [](const Section& section) { return !section.charts.empty(); });
  if (!is_file && has_charts)
    PrintWarning(
        "Charts are left out. With -o FILE.md, `fftprof report` and `fftprof compare` write them "
        "beside the file.");
  const std::filesystem::path file = path.value_or("");
  Markdown markdown = RenderMarkdown(document, is_file ? Flag(file.stem()) : std::nullopt);
  for (const NamedFile& chart : markdown.charts)
    RETURN_IF_ERROR(ReplaceFile(file.parent_path() / chart.name, chart.contents));
  return std::move(markdown.text);
}

absl::StatusOr<std::string> Render(const Renderers& renderers, const Destination& destination) {
  const auto& [format, path] = destination;
  if (format == "html") return RenderHtml(renderers.document());
  if (format == "md") return MarkdownWithCharts(renderers.document(), path);
  if (format == "json") return renderers.json();
  if (format == "csv") return renderers.csv();
  if (format == "perfetto") return renderers.perfetto();
  return renderers.text(path ? TerminalStyle() : StyleOf(STDOUT_FILENO));
}

absl::StatusOr<std::string> FormatOf(const Flag& path) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path.value_or("")).extension().string());
  for (const auto& [known, format] : {std::pair{".html", "html"},
                                      {".htm", "html"},
                                      {".md", "md"},
                                      {".markdown", "md"},
                                      {".json", "json"},
                                      {".csv", "csv"}}) {
    if (extension == known) return format;
  }
  for (const char* foreign : {".pdf", ".png", ".svg", ".xlsx", ".docx"}) {
    if (extension == foreign)
      return BadInput("fftprof writes no ", foreign, " files; use .html, .md, .csv, .json or .txt");
  }
  return "text";
}

absl::StatusOr<Flag> Expanded(const Flag& pattern) {
  if (!pattern) return Flag();
  ASSIGN_OR_RETURN(Flag path, PrepareName(*pattern, getpid()));
  return path;
}

}  // namespace

absl::StatusOr<Destination> DestinationOf(const std::string& format, const Flag& pattern) {
  ASSIGN_OR_RETURN(const Flag path, Expanded(pattern));
  if (path && IsCaptureFile(*path))
    return BadInput("-o ", *path, " is a capture, and a report must not replace one");
  Destination destination{format, path == "-" ? std::nullopt : path};
  if (format.empty()) {
    ASSIGN_OR_RETURN(destination.format, FormatOf(path));
  }
  return destination;
}

Renderers RenderersOf(const Analysis& analysis) {
  return {[&](TerminalStyle style) { return RenderText(analysis, style); },
          [&] { return MakeDocument(analysis); },
          [&] { return RenderJson(analysis); },
          [&] { return RenderCsv(analysis); },
          [&] { return RenderPerfetto(analysis); },
          analysis.warnings()};
}

absl::StatusOr<Flag> CaptureName(const Flag& pattern) {
  if (pattern && (FormatOf(pattern).value_or("") != "text" || *pattern == "-")) {
    return BadInput("-o names the capture here, and ", *pattern,
                    " looks like a report; `fftprof report CAPTURE -o FILE` writes one afterwards");
  }
  return Expanded(pattern);
}

absl::StatusOr<std::unique_ptr<CaptureWriter>> OpenCapture(const Flag& path,
                                                           const std::string& stem) {
  ASSIGN_OR_RETURN(std::unique_ptr<CaptureWriter> writer, StartCapture(path, stem));
  if (path && writer->final_path() == WithRankSuffix(*path) && *path != WithRankSuffix(*path)) {
    PrintWarning(absl::StrCat(*path, " is another rank's, so this one writes ",
                              writer->final_path(), ". %r in the name gives each rank its own."));
  }
  return writer;
}

absl::Status PrintResult(const std::string& text) {
  return WithContext("cannot write to standard output", WriteAll(STDOUT_FILENO, text));
}

void PrintWarnings(const std::vector<std::string>& warnings) {
  constexpr size_t kMostWarnings = 12;
  for (size_t i = 0; i < std::min(warnings.size(), kMostWarnings); ++i) PrintWarning(warnings[i]);
  if (warnings.size() > kMostWarnings) {
    PrintWarning(
        absl::StrCat(warnings.size() - kMostWarnings, " more are in the HTML and JSON reports."));
  }
}

absl::Status Emit(const Renderers& renderers, const Destination& destination) {
  ASSIGN_OR_RETURN(const std::string report, Render(renderers, destination));
  absl::Status written =
      destination.path ? ReplaceFile(*destination.path, report) : PrintResult(report);
  // Last, where the eye rests.
  PrintWarnings(renderers.warnings);
  return written;
}

absl::Status CheckCounters(const Capture& capture) {
  const auto lacks_samples = [](const pb::TracedGpu& it) {
    return it.has_counters_unavailable() || it.users().empty();
  };
  if (capture.run.settings().counters() == pb::COUNTERS_ON &&
      (std::ranges::any_of(capture.measurements, &pb::Measurement::has_counters_unavailable) ||
       (capture.program && std::ranges::any_of(capture.program->gpus(), lacks_samples))))
    return Failed("--counters on was given, and there are no counters");
  return absl::OkStatus();
}

absl::Status EmitMeasured(const Capture& capture, const std::string& format) {
  const Analysis analysis({capture});
  RETURN_IF_ERROR(Emit(RenderersOf(analysis), {format}));
  if (format == "text" || capture.path.empty()) return absl::OkStatus();
  if (const auto notice = NoGpuNotice(analysis.captures())) PrintWarning(*notice);
  std::cerr << "Capture: " + Printable(capture.path) + "\n";
  return absl::OkStatus();
}

Capture AsShown(const CaptureWriter& writer, bool saved) {
  Capture capture = writer.capture();
  capture.complete = true;
  if (!saved) capture.path.clear();
  return capture;
}

void EmitUnsaved(const CaptureWriter& writer, const std::string& format) {
  if (!writer.has_lost_records() || writer.capture().measurements.empty()) return;
  EmitMeasured(AsShown(writer, false), format).IgnoreError();
}

absl::Status Conclude(absl::Status work, CaptureWriter& writer, const std::string& format) {
  const Capture& capture = writer.capture();
  absl::Status outcome = CheckCounters(capture);
  if (const auto failure = std::ranges::find(capture.failures, false, &pb::Failure::skipped);
      failure != capture.failures.end())
    outcome.Update(Failed("a part failed: ", failure->reason()));
  if (work.ok()) work = writer.Finish(outcome.ok());
  if (!work.ok()) {
    if (capture.measurements.empty()) return work;
    EmitUnsaved(writer, format);
    return {work.code(),
            absl::StrCat(work.message(), "; what was finished is ",
                         writer.has_lost_records() ? "on standard output" : "in " + capture.path)};
  }
  RETURN_IF_ERROR(EmitMeasured(capture, format));
  return outcome;
}

}  // namespace fftprof
